// The entry point of the threads that verify a long ledger.
import { defaultConfig } from './base/index.ts';
import { serveChecks } from './ledger/index.ts';
import { openLedger } from './open-ledger.ts';

await serveChecks(({ dataFolder, database, keys }) =>
  openLedger({ config: defaultConfig(), folders: { data: dataFolder } }, { database, keys }),
);
