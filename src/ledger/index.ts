export {
  type Attached,
  attach,
  attachedInSession,
  dropAttachments,
  maskAll,
  readAttached,
  storedAttachments,
} from './attachments.ts';
export { type Checkpoint, checkpointSchema, fingerprintOf, hashSchema, publicKeyHex } from './checkpoint.ts';
export { draftContext, packContext } from './contexts.ts';
export { DAMAGE_HINT, DAMAGED } from './damage.ts';
export { AUDIT_READ, type LedgerEntry } from './entry.ts';
export { erasedBy, erasePayloads, eraseProfile, lastWipe } from './erasures.ts';
export { readDigests, readHead } from './head.ts';
export { commitsTo, proofProblems, proofSchema } from './inclusion.ts';
export { disagreements, type RowCheck, rowPerEntry } from './index-rows.ts';
export type { Journal } from './journal.ts';
export { damagedKeys, Keyring } from './keyring.ts';
export { Ledger, type ReadAhead } from './ledger.ts';
export {
  damagedEntriesShape,
  damageShape,
  markingDamage,
  marksDamage,
  separateDamaged,
  type WithDamagedEntries,
} from './marked-damage.ts';
export { LEDGER_OPERATIONS, type LedgerApi, ledgerApi } from './operations.ts';
export { ERASED } from './payloads.ts';
export { checkPeriod, isPeriodHeader } from './period.ts';
export { makeKit, type ProfileKit } from './profiles.ts';
export { findEntries, listEntries, readEntries } from './read-entries.ts';
export { PROFILE_TABLES } from './tables.ts';
export { upgradeStore } from './upgrade.ts';
export { verifiedRows } from './verified-rows.ts';
export { serveChecks } from './verify/threads.ts';
export { type LedgerVerdict, verifyLedger } from './verify/verify.ts';
export type { View } from './view.ts';
