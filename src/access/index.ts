export { admission, projectsOf, registeredProject } from './admission.ts';
export {
  type ApiKey,
  authenticate,
  authenticateTicket,
  callerOf,
  createKey,
  type KeyRow,
  SIGN_IN_LIFETIME,
  signIn,
} from './api-keys.ts';
export {
  ACCESS_OPERATIONS,
  type KeysApi,
  keysApi,
  type ProfileSummary,
  type ProfilesApi,
  profilesApi,
} from './operations.ts';
