// Records a conversation, writes its context pack to pack.json, and verifies that file as a CI step would.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatPack, openDocket, verifyPack } from 'docket-context';

const home = mkdtempSync(join(tmpdir(), 'docket-example-'));
const docket = await openDocket({ home });
const ana = docket.as({ profile: 'ana', role: 'owner' });

const session = await ana.sessions.create({ title: 'Release day' });
const packet = await ana.context.build({ summary: 'When do we ship?', sessionId: session.id });
await ana.sessions.append(session.id, [
  { role: 'user', name: 'Ana', content: 'When do we ship?' },
  { role: 'assistant', content: 'On Tuesday.', usedSources: [{ type: 'packet', id: packet.id }] },
]);
const { document } = await ana.sessions.export(session.id);
writeFileSync('pack.json', await formatPack(document));

// In CI, configure this key in the job. A key that is read from the pack itself would prove nothing.
const { publicKey } = await ana.ledger.checkpoint();
await docket.close();
rmSync(home, { recursive: true });

const { ok, summary, problems } = await verifyPack(readFileSync('pack.json', 'utf8'), { key: publicKey });
console.log(ok ? `Verified: ${summary}` : problems.join('\n'));
process.exitCode = ok ? 0 : 1;
