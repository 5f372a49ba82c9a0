// Measures whether time and memory grow faster than the input. Each job runs at a usual size and at ten times that
// size.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDocket } from '../dist/index.js';
import { CLI, timed } from './processes.mjs';
import { scratch, seededRandom } from './support.mjs';

const random = seededRandom('scale');
const word = () =>
  Math.floor(5000 ** random())
    .toString(26)
    .replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
const statement = () =>
  `export function ${word()}Of(${word()}Id) { return fetch("${word()}", { token: ${word()}Token }); }`;

function repositoryOf(files) {
  const project = scratch();
  for (let at = 0; at < files; at++) {
    const folder = join(project, `part${Math.floor(at / 100)}`);
    if (at % 100 === 0) mkdirSync(folder);
    writeFileSync(join(folder, `file${at}.ts`), Array.from({ length: 10 }, statement).join('\n'));
  }
  return project;
}

/** Creates a home whose ledger has this many entries. Each imported conversation adds two. */
async function ledgerOf(entries) {
  const home = scratch();
  const docket = await openDocket({ home, config: { durability: 'normal' } });
  const { sessions } = docket.as({ profile: 'default', role: 'owner' });
  const conversations = `${JSON.stringify({ messages: [{ role: 'user', content: '' }] })}\n`.repeat(5000);
  for (let made = 0; made < entries; made += 10_000) await sessions.import(conversations);
  await docket.close();
  return home;
}

const JOBS = {
  *files(size) {
    const args = ['context', 'fetch the token', '--project', repositoryOf(size * 10_000), '--home', scratch()];
    yield [`${size * 10_000} files, first packet`, args];
    yield [`${size * 10_000} files, later packet`, args];
  },
  *line(size) {
    const project = scratch();
    writeFileSync(
      join(project, 'line.ts'),
      Array.from({ length: size * 2000 }, statement)
        .join(' ')
        .slice(0, size * 100_000),
    );
    yield [`${size * 100} KB on one line, redacted`, ['redact', join(project, 'line.ts'), '--home', scratch()]];
    yield [
      `${size * 100} KB on one line, in a packet`,
      ['context', '--file', 'line.ts', '--max-tokens', '1000k', '--project', project, '--home', scratch()],
    ];
  },
  async *ledger(size) {
    const home = await ledgerOf(size * 100_000);
    yield [`${size * 100_000} entries, verified`, ['ledger', 'verify', '--home', home]];
    yield [`${size * 100_000} entries, one more packet`, ['context', 'tea', '--no-project', '--home', home]];
  },
};

export async function run(names) {
  for (const name of names.length > 0 ? names : Object.keys(JOBS)) {
    for (const size of [1, 10]) {
      for await (const [title, args] of JOBS[name](size)) {
        const { seconds, megabytes } = timed(CLI, args);
        console.log(`${title}: ${seconds.toFixed(2)} s, peak ${megabytes.toFixed(0)} MB`);
      }
    }
  }
}
