export { backUpStore } from './backup.ts';
export { copyStore } from './copy.ts';
export { distributeStore } from './distribute.ts';
export { rotateKeys } from './rotate-keys.ts';
