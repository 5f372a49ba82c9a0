export { type Checkpoint, checkpointSchema } from './checkpoint.ts';
export type { LedgerEntry } from './entry.ts';
export { type Journal, Ledger, readEntries, type View } from './ledger.ts';
export { type LedgerApi, ledgerApi } from './operations.ts';
export { DAMAGE_HINT } from './payloads.ts';
export type { ProfileKit } from './profiles.ts';
export type { LedgerVerdict } from './verify.ts';
