export {
  type Attachments,
  attach,
  attachedInSession,
  dropAttachments,
  maskAll,
  readAttached,
  storedAttachments,
} from './attachments.ts';
export { type Checkpoint, checkpointSchema, fingerprintOf, hashSchema, publicKeyHex } from './checkpoint.ts';
export { draftContext, packContext } from './cipher-contexts.ts';
export { DAMAGE_HINT, DAMAGED, isDamage } from './damage.ts';
export { AUDIT_READ, type LedgerEntry } from './entry.ts';
export { erasedBy, erasePayloads, eraseProfile, hasErasedSince, lastProfileErasure } from './erasures.ts';
export { checkPeriod, isPeriodHeader } from './export.ts';
export { readDigests, readHead } from './head.ts';
export { commitsTo, proofProblems, proofSchema } from './inclusion.ts';
export { disagreements, type RowCheck, rowPerEntry } from './index-rows.ts';
export type { Journal } from './journal.ts';
export { Keyring } from './keyring.ts';
export { Ledger, type ReadAhead } from './ledger.ts';
export {
  damagedEntriesShape,
  damageShape,
  markingDamage,
  marksDamage,
  separateDamaged,
  type WithDamagedEntries,
} from './marked-damage.ts';
export { oncePerRead } from './once-per-read.ts';
export { LEDGER_OPERATIONS, type LedgerApi, ledgerApi } from './operations.ts';
export { ERASED } from './payloads.ts';
export { ledgerSizeOf, listProfiles, profileAfter, profileHeads } from './profile-list.ts';
export { createProfileServices, type ProfileServices } from './profile-services.ts';
export { findEntries, lastEntry, listEntries, readEntries, seqsOfTypes } from './read-entries.ts';
export { PROFILE_TABLES } from './tables.ts';
export { upgradeStore } from './upgrade.ts';
export { verifiedRows } from './verified-rows.ts';
export { serveChecks } from './verify/threads.ts';
export { type LedgerVerdict, verifyLedger } from './verify/verify.ts';
export type { View } from './view.ts';
