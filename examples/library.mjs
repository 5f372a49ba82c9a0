// Builds a packet, and prints each item with the reason why it was included:
//   node examples/library.mjs ~/code/app "cookies with an empty value are dropped"
import { openDocket } from 'docket-context';
import { home } from './scratch-home.mjs';

const [project, summary] = process.argv.slice(2);
const docket = await openDocket({ home });
const ana = docket.as({ profile: 'ana', role: 'owner' });

const packet = await ana.context.build({ summary, project, maxTokens: 4000 });
for (const { path, startLine, endLine, reason } of packet.items)
  console.log(`${path}:${startLine}-${endLine}  ${reason}`);
console.log(
  `${packet.tokens} tokens, and the ledger ${(await ana.ledger.verify()).ok ? 'verifies' : 'does not verify'}`,
);
await docket.close();
