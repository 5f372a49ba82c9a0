export { type Erasure, erase, pastRetention } from './erase.ts';
export type { Forgotten } from './forget.ts';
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
export type { Revocation } from './revoke.ts';
export type { Stats } from './stats.ts';
