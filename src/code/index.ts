export { codeSource } from './code-source.ts';
export * from './editing/index.ts';
export type { IndexProgress } from './search/refresh.ts';
