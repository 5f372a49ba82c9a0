export { type Checkpoint, checkpointSchema } from './checkpoint.ts';
export type { LedgerEntry } from './entry.ts';
export { type Journal, Ledger, type View } from './ledger.ts';
export { type LedgerApi, ledgerApi } from './operations.ts';
export { DAMAGE_HINT } from './payloads.ts';
export type { ProfileKit } from './profiles.ts';
export { listEntries, readEntries } from './read-entries.ts';
export { type LedgerVerdict, verifyLedger } from './verify.ts';
