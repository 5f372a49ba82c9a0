export { admission, projectsOf, registeredProject } from './admission.ts';
export {
  type ApiKey,
  callerOf,
  createKey,
  type KeyRow,
} from './api-keys.ts';
export { Authenticator, locateKey, SIGN_IN_LIFETIME } from './authentication.ts';
export {
  ACCESS_OPERATIONS,
  type KeysApi,
  keysApi,
  type ProfileSummary,
  type ProfilesApi,
  profilesApi,
} from './operations.ts';
