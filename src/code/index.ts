export { codeSource } from './code-source.ts';
export type { IndexProgress } from './search/refresh.ts';
