export { createdIn, DAY_COLUMN, ROW_COUNT, sumOf } from './aggregates.ts';
export type { Backlog } from './backlog.ts';
export type { Distribution } from './cluster.ts';
export type { SqlDialect, SqlStatement } from './dialect.ts';
export { type FullText, type FullTextDocument, SCORED_COLUMNS, type ScoredColumns } from './full-text.ts';
export { installPendingKeys, pendingKeyFilePath, retiredKeyFilePath } from './key-files.ts';
export { ENCRYPTING, KEYS_FINGERPRINT, readMetaValue, writeMetaValue } from './meta.ts';
export { openStore } from './open-store.ts';
export {
  bytesIn,
  findByPrefix,
  insertRows,
  matchesIdPrefix,
  newestFirst,
  resolveId,
  selectIn,
  updateRows,
  writeIn,
} from './rows.ts';
export {
  asHex,
  containsBytes,
  selectByValues,
  type ValuesInRows,
  valuesInLastRows,
  valuesInRows,
} from './select-by-values.ts';
export { openSqliteFile, readSqliteFile, type SqliteFile, whenUnlocked } from './sqlite-file.ts';
export { cached, runCached, write } from './statements.ts';
export type { Store } from './store.ts';
export type { Database, Tables } from './tables.ts';
export type { VectorIndex } from './vector-index.ts';
