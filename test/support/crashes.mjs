import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { openDocket, verifyPack } from '../../dist/index.js';

const WRITER = fileURLToPath(new URL('crash-writer.mjs', import.meta.url));

/** Kills a writer `delay` milliseconds after it has said `mark`, and gives all that it said. */
export async function killWriter(place, round, mark, delay) {
  const child = spawn(process.execPath, [WRITER, JSON.stringify({ ...place, round })], {
    env: {},
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(child, 'close');
  const said = [];
  for await (const line of createInterface(child.stdout)) {
    if (said.push(JSON.parse(line)) && mark in said.at(-1)) setTimeout(() => child.kill('SIGKILL'), delay);
  }
  if ((await ended)[1] !== 'SIGKILL') throw new Error('The writer ended by itself');
  return said;
}

async function everyOf(list) {
  const all = [];
  for (let cursor; cursor !== null; ) {
    const page = await list({ cursor, limit: 1000 });
    all.push(...page.items);
    cursor = page.nextCursor;
  }
  return all;
}

/** What was acknowledged and is missing, what is half there, and what the integrity audit finds. */
export async function faultsAfter(place, said) {
  const docket = await openDocket(place);
  const { memory, sessions, packs, jobs } = docket.as({ profile: 'ana', role: 'owner' });
  const faults = [];
  const check = (isSound, fault) => isSound || faults.push(fault);
  const codeOf = (read) =>
    read.then(
      () => 'there',
      ({ code }) => code,
    );

  const tags = (await everyOf(memory.items)).map(({ content }) => content.split(' ')[0]);
  for (const tag of new Set(tags)) check(tags.filter((other) => other === tag).length === 3, `half of commit ${tag}`);
  for (const { id, messages } of await everyOf(sessions.list)) {
    const { items } = await sessions.messages(id);
    check(
      [0, 3].includes(messages) && items.length === messages && !items.some(({ erased }) => erased),
      `half of session ${id}`,
    );
  }
  const erasing = new Set(said.map((line) => line.erasing));
  for (const { committed, appended, exported, of, erased } of said) {
    if (committed) check(tags.includes(committed), `commit ${committed} is lost`);
    if (appended && !erasing.has(appended))
      check((await sessions.get(appended)).messages === 3, `an append to ${appended} is lost`);
    if (erased) check((await codeOf(sessions.get(erased))) === 'erased', `the erasure of ${erased} is lost`);
    if (!exported) continue;
    const state = await codeOf(packs.get(exported));
    check(state === (await codeOf(sessions.get(of))), `pack ${exported} and its session disagree`);
    if (state === 'there')
      check((await verifyPack((await packs.get(exported)).document)).ok, `pack ${exported} does not verify`);
  }
  const { status, summary, problems } = await jobs.run('audit');
  check(status === 'ran', `${summary}: ${problems}`);
  await docket.close();
  return faults;
}
