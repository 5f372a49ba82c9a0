import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { openDocket } from '../../dist/index.js';
import { clientsOf, WRITES } from './crash-writes.mjs';

export const WRITER = fileURLToPath(new URL('crash-writer.mjs', import.meta.url));

/** Starts a writer, kills it `delay` milliseconds after the first line that matches `isMark`, and returns its lines. */
export async function killWriter(storeOptions, { round, isMark, delay, env = {}, writer = WRITER }) {
  const child = spawn(process.execPath, [writer, JSON.stringify({ ...storeOptions, round })], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(child, 'close');
  const printed = [];
  for await (const line of createInterface(child.stdout)) {
    if (isMark(JSON.parse(line), printed.push(JSON.parse(line)))) setTimeout(() => child.kill('SIGKILL'), delay);
  }
  if ((await ended)[1] !== 'SIGKILL') throw new Error('The writer ended by itself');
  return printed;
}

async function allPages(list) {
  const all = [];
  for (let cursor; cursor !== null; ) {
    const page = await list({ cursor, limit: 1000 });
    all.push(...page.items);
    cursor = page.nextCursor;
  }
  return all;
}

/**
 * Lists a store's faults: acknowledged writes that are missing, partial writes, and problems found by each profile's
 * audit.
 */
export async function faultsAfter(storeOptions, printed) {
  const docket = await openDocket(storeOptions);
  const clients = clientsOf(docket);
  const { memory, sessions, profiles } = clients.owner;
  const faults = [];
  const check = (isSound, fault) => isSound || faults.push(fault);

  const tags = (await allPages(memory.items)).map(({ content }) => content.split(' ')[0]);
  for (const tag of new Set(tags)) check(tags.filter((other) => other === tag).length === 3, `half of commit ${tag}`);
  for (const { id, messages } of await allPages(sessions.list)) {
    const { items } = await sessions.messages(id);
    const isWhole = [0, 3].includes(messages) && items.length === messages && !items.some(({ erased }) => erased);
    check(isWhole, `half of session ${id}`);
  }
  for (const { done, result } of printed.filter((line) => line.done))
    check(await WRITES[done].isStored(clients, result).catch(() => false), `${done} ${JSON.stringify(result)} is lost`);
  for (const { name } of await allPages(profiles.list)) {
    const { status, summary, problems } = await clients.ownerOf(name).jobs.run('audit');
    check(status === 'ran', `${name}: ${summary}: ${problems}`);
  }
  await docket.close();
  return faults;
}
