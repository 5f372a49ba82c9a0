import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { openDocket } from '../../dist/index.js';
import { clientsOf, WRITES } from './crash-writes.mjs';

export const WRITER = fileURLToPath(new URL('crash-writer.mjs', import.meta.url));

/** Kills a writer `delay` milliseconds after the first line for which `isMark` holds, and gives all its lines. */
export async function killWriter(place, { round, isMark, delay, env = {}, writer = WRITER }) {
  const child = spawn(process.execPath, [writer, JSON.stringify({ ...place, round })], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(child, 'close');
  const said = [];
  for await (const line of createInterface(child.stdout)) {
    if (isMark(JSON.parse(line), said.push(JSON.parse(line)))) setTimeout(() => child.kill('SIGKILL'), delay);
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

/** Names what was acknowledged and is missing, what is half there, and what the audit of any profile finds. */
export async function faultsAfter(place, said) {
  const docket = await openDocket(place);
  const clients = clientsOf(docket);
  const { memory, sessions, profiles } = clients.owner;
  const faults = [];
  const check = (isSound, fault) => isSound || faults.push(fault);

  const tags = (await everyOf(memory.items)).map(({ content }) => content.split(' ')[0]);
  for (const tag of new Set(tags)) check(tags.filter((other) => other === tag).length === 3, `half of commit ${tag}`);
  for (const { id, messages } of await everyOf(sessions.list)) {
    const { items } = await sessions.messages(id);
    const isWhole = [0, 3].includes(messages) && items.length === messages && !items.some(({ erased }) => erased);
    check(isWhole, `half of session ${id}`);
  }
  for (const { done, result } of said.filter((line) => line.done))
    check(await WRITES[done].holds(clients, result).catch(() => false), `${done} ${JSON.stringify(result)} is lost`);
  for (const { name } of await everyOf(profiles.list)) {
    const { status, summary, problems } = await clients.ownerOf(name).jobs.run('audit');
    check(status === 'ran', `${name}: ${summary}: ${problems}`);
  }
  await docket.close();
  return faults;
}
