// Writes until it is killed, and prints each write once it has been acknowledged.
import { writeSync } from 'node:fs';
import { openDocket } from '../../dist/index.js';

const { round, ...place } = JSON.parse(process.argv[2]);
const say = (line) => writeSync(1, `${JSON.stringify(line)}\n`);

say({ opening: true });
const { memory, sessions, lineage } = (await openDocket(place)).as({ profile: 'ana', role: 'owner' });
say({ opened: true });

for (let step = 0; ; step++) {
  const tag = `r${round}s${step}`;
  const three = ['one', 'two', 'three'].map((word) => `${tag} ${word}`);
  await memory.commit({ edits: three.map((content) => ({ op: 'insert', content })) });
  say({ committed: tag });
  const { id } = await sessions.create();
  await sessions.append(
    id,
    three.map((word) => ({ role: 'user', content: `Said ${word}` })),
  );
  say({ appended: id });
  say({ exported: (await sessions.export(id)).id, of: id });
  if (step % 2 === 1) continue;
  say({ erasing: id });
  await lineage.erase('session', id);
  say({ erased: id });
}
