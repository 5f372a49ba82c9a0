// Runs a benchmark: npm run bench -- NAME [options]. docs/benchmarks.md describes each benchmark.
import { cpus, totalmem } from 'node:os';
import { ensureBuilt } from '../scripts/set-up.mjs';

const NAMES = [
  'code',
  'tasks',
  'fit',
  'references',
  'speed',
  'memory',
  'recall',
  'embeddings',
  'documents',
  'lives',
  'compaction',
  'export',
  'retention',
  'model',
  'gateway',
  'agents',
  'load',
  'stalls',
  'writes',
  'redact',
  'secrets',
  'guard',
  'faults',
  'scale',
  'size',
  'oversize',
  'fuzz',
  'console',
];

const [name, ...args] = process.argv.slice(2);
if (!NAMES.includes(name)) {
  console.error(`usage: npm run bench -- ${NAMES.join('|')} [options]`);
  process.exit(2);
}
ensureBuilt();
process.chdir(process.env.INIT_CWD ?? '.');
console.error(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
await (await import(`./${name}.mjs`)).run(args);
