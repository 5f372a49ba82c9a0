// Writes to a store until it is killed. Prints a JSON line before each write, and another when it is acknowledged.
import { writeSync } from 'node:fs';
import { openDocket } from '../../dist/index.js';
import { clientsOf, WRITES } from './crash-writes.mjs';

const { round, ...storeOptions } = JSON.parse(process.argv[2]);
const say = (line) => writeSync(1, `${JSON.stringify(line)}\n`);
const kinds = Object.keys(WRITES);

say({ doing: 'opening' });
const clients = clientsOf(await openDocket(storeOptions));

for (let step = 0; ; step++) {
  const kind = kinds[(round + step) % kinds.length];
  say({ doing: kind });
  say({ done: kind, result: await WRITES[kind].write(clients, `r${round}s${step}`) });
}
