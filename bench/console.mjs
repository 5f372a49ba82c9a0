// Measures how fast the console's pages load on a large store. Needs chromium on PATH.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { chromium } from 'playwright-core';
import { openDocket } from '../dist/index.js';
import { CLI } from './processes.mjs';
import { median, scratch } from './support.mjs';

const BATCH = 5000;
const LOADS = 5;
const REAL_PACKETS = 200;

/**
 * Copies the last packet with SQL, because building every packet would take many minutes. The copies have only the rows
 * that the lists read, and do not pass verification.
 */
function copyPackets(home, rows) {
  const db = new Database(join(home, 'store.db'));
  const last = db.prepare('select * from packets order by seq desc').get();
  const insert = db.prepare(`insert into packets values (${Object.keys(last).map((column) => `@${column}`)})`);
  const refer = db.prepare(
    'insert into packet_reference_lists select profile, ?, targets from packet_reference_lists where profile = ? and seq = ?',
  );
  db.transaction(() => {
    for (let seq = last.seq + 1; seq <= last.seq + rows - REAL_PACKETS; seq++) {
      insert.run({ ...last, seq, id: seq.toString(16).padStart(24, '0'), hash: null });
      refer.run(seq, last.profile, last.seq);
    }
  })();
  db.close();
}

async function fill(home, rows) {
  const docket = await openDocket({ home, config: { durability: 'normal' } });
  const { context, memory, sessions } = docket.as({ profile: 'default', role: 'owner' });
  await memory.commit({ edits: [{ op: 'replace', block: 'mission', content: 'Be in every packet' }] });
  await memory.commit({ edits: Array.from({ length: 30 }, (_, at) => ({ op: 'insert', content: `Task rule ${at}` })) });
  for (let done = 0; done < REAL_PACKETS; done++) await context.build({ summary: `Task rule ${done}`, recall: false });
  const { id } = await sessions.create({ title: 'A long talk' });
  for (let done = 0; done < rows; done += BATCH) {
    const batch = (make) => Array.from({ length: Math.min(BATCH, rows - done) }, (_, at) => make(done + at));
    await memory.commit({ edits: batch((at) => ({ op: 'insert', content: `Fact ${at} is about tea ${at % 97}` })) });
    await sessions.append(
      id,
      batch((at) => ({ role: at % 2 ? 'assistant' : 'user', content: `Message ${at}` })),
    );
  }
  await docket.close();
  copyPackets(home, rows);
  return id;
}

export async function run([size = 100_000]) {
  const [home, rows] = [scratch(), Number(size)];
  const session = await fill(home, rows);
  console.log(`${rows} packets, items and messages. From a page load to its rows, the median of ${LOADS}:`);
  const views = [
    ['/', '.chart'],
    ['/packets', '.row'],
    [`/packets?cursor=${rows >> 1}`, '.row'],
    ['/memory/items', '.row'],
    ['/memory/items?q=tea+42', '.row'],
    ['/impact?target=block:mission', '.row'],
    [`/sessions/${session}`, '.message'],
    [`/sessions/${session}?from=${rows >> 1}`, '.message'],
  ];
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  const server = spawn(process.execPath, [CLI, 'ui', '--home', home, '--json'], { cwd: scratch(), env: {} });
  try {
    const { url } = JSON.parse((await once(server.stdout, 'data'))[0]);
    const page = await browser.newPage();
    await page.goto(url);
    await page.waitForSelector('.chart');
    for (const [path, content] of views) {
      const times = [];
      for (let load = 0; load < LOADS; load++) {
        await page.goto(new URL(path, url).href, { waitUntil: 'commit' });
        const shown = await page.waitForFunction((rows) => document.querySelector(rows) && performance.now(), content);
        times.push(await shown.jsonValue());
      }
      console.log(`${path}: ${median(times).toFixed(0)} ms, ${await page.locator('*').count()} elements`);
    }
  } finally {
    server.kill();
    await Promise.all([browser.close(), once(server, 'close')]);
  }
}
