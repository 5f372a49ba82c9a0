export { type Erasure, erase } from './erase.ts';
export {
  type AppliedErasures,
  applyErasures,
  type ErasureRecord,
  erasureRecordOf,
  erasureRecordSchema,
  isEmptyRecord,
} from './erasure-record.ts';
export type { Fact } from './fact-sources.ts';
export type { Forgotten } from './forget.ts';
export { HOLD_OPERATIONS, type HoldsApi, holdsApi } from './hold-operations.ts';
export { type Hold, holdInForce } from './holds.ts';
export type { Impact } from './impact.ts';
export {
  type Erasable,
  type ForgettingApi,
  forgettingApi,
  LINEAGE_OPERATIONS,
  type LineageApi,
  lineageApi,
  type RevocationApi,
  revocationApi,
} from './operations.ts';
export { lostProjectNotes, type ProjectsApi, projectsApi, type StoredProject } from './projects.ts';
export { nextPastRetention, pastRetention } from './retention.ts';
export type { Revocation } from './revoke.ts';
export { withOneScrub } from './scrub.ts';
export type { Stats } from './stats.ts';
