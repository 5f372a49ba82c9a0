export { backUpStore } from './backup.ts';
export { copyStore } from './copy.ts';
