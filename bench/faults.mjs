// Checks that no write is lost or partly applied when writers are killed at random moments, or when the power is cut.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'tsdown';
import { openDocket } from '../dist/index.js';
import { faultsAfter, killWriter, WRITER } from '../test/support/crashes.mjs';
import { FIXTURE_SETTINGS } from '../test/support/formats.mjs';
import { lossesIn, oldStoreFile } from '../test/support/old-store.mjs';
import { watchDisk } from './faults/power-cut.mjs';
import { CLI } from './processes.mjs';
import { scratch, seededRandom } from './support.mjs';

const KILLS_PER_STORE = 20;
const ROTATIONS_IN_ROUNDS = [8, 15];

/** The longest delay before a kill, in milliseconds, chosen so that most kills interrupt the intended work. */
const MAX_KILL_DELAY = { opening: 120, writing: 80, rotation: 50 };

/** Kills a key rotation `delay` milliseconds after it opens the store. Returns its result if it had printed one. */
async function killRotation(home, delay, env) {
  const child = spawn(process.execPath, [CLI, 'store', 'rotate-keys', '--json', '--home', home], { env });
  const watcher = watch(home).once('change', () => setTimeout(() => child.kill('SIGKILL'), delay));
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  watcher.close();
  if (child.exitCode > 0) throw new Error(stderr);
  return stdout ? JSON.parse(stdout) : undefined;
}

/**
 * Repeatedly kills the writers of one store, and returns the faults. Every second store starts in format 10, so it has
 * to be encrypted first.
 */
async function runStore(number, { durability, seed, writer }, counts) {
  const random = seededRandom(`${seed} ${number}`);
  const home = scratch();
  const [isOld, cutsPower] = [number % 2 === 1, number % 4 >= 2];
  if (durability) writeFileSync(join(home, 'config.yaml'), `durability: ${durability}`);
  if (isOld) writeFileSync(join(home, 'store.db'), oldStoreFile());
  if (isOld) writeFileSync(join(home, 'keys.json'), FIXTURE_SETTINGS.keys);
  const [printed, faults] = [[], []];
  for (let round = 0; round < KILLS_PER_STORE; round++) {
    const disk = cutsPower ? watchDisk(home) : undefined;
    const env = disk?.env ?? {};
    let [during, rotation] = [];
    if (ROTATIONS_IN_ROUNDS.includes(round)) {
      rotation = await killRotation(home, random() * MAX_KILL_DELAY.rotation, env);
      during = rotation ? 'nothing, after a rotation' : 'rotation';
    } else {
      const isOpening = round < (isOld ? 3 : 1);
      const isMark = (_, count) => count === (isOpening ? 1 : 3);
      const delay = random() * (isOpening ? MAX_KILL_DELAY.opening : MAX_KILL_DELAY.writing);
      printed.push(
        ...(await killWriter({ home }, { round: number * KILLS_PER_STORE + round, isMark, delay, env, writer })),
      );
      const { doing } = printed.findLast((line) => line.doing);
      during = doing !== 'opening' ? doing : isOld ? 'migration' : 'creation';
    }
    disk?.cut(round % 2 === 0 ? 0 : random(), random);
    if (rotation && !existsSync(rotation.retiredKeys)) faults.push('a rotation is lost');
    counts.during[during] = (counts.during[during] ?? 0) + 1;
  }
  counts.kills += KILLS_PER_STORE;
  counts.powerCuts += cutsPower ? KILLS_PER_STORE : 0;
  counts.acknowledged += printed.filter(({ done }) => done).length;
  faults.push(...(await faultsAfter({ home }, printed)));
  if (isOld) {
    const docket = await openDocket({ home });
    faults.push(...(await lossesIn(docket).finally(() => docket.close())));
  }
  rmSync(home, { recursive: true });
  return faults;
}

/** Bundles the writer, because loading its dependencies file by file would take most of the time of each round. */
async function bundledWriter() {
  const outDir = fileURLToPath(new URL('../.cache/faults', import.meta.url));
  const deps = { alwaysBundle: (id) => !/^(better-sqlite3|pg|@huggingface\/|re2js|#)/.test(id), onlyBundle: false };
  await build({ config: false, entry: WRITER, outDir, deps, dts: false, fixedExtension: true, logLevel: 'error' });
  return join(outDir, 'crash-writer.mjs');
}

/**
 * Runs the benchmark. With `--durability normal`, power cuts must lose writes, which shows that the simulation works.
 */
export async function run(args) {
  const options = { durability: { type: 'string' }, seed: { type: 'string', default: 'faults' } };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const counts = { kills: 0, powerCuts: 0, acknowledged: 0, during: {} };
  const writer = await bundledWriter();
  const faults = [];
  for (let number = 0; counts.kills < Number(positionals[0] ?? 5000); number++) {
    const found = await runStore(number, { ...values, writer }, counts).catch((error) => [error.message]);
    for (const fault of found) console.log(`store ${number}: ${fault}`);
    faults.push(...found);
  }
  console.log(counts, `${faults.length} faults`);
  process.exitCode = faults.length > 0 ? 1 : 0;
}
