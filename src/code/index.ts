export { codeSource } from './code-source.ts';
export * from './editing/index.ts';
export { leftOut } from './files/left-out.ts';
export { readSource } from './files/read-source.ts';
export { languageOf } from './outline/languages.ts';
export {
  type BarredFile,
  type FileScope,
  openProjectFiles,
  type ProjectFiles,
  pathWithin,
  realPathOf,
} from './project-files.ts';
export { roleOf } from './ranking/file-role.ts';
export type { IndexProgress } from './search/refresh.ts';
export { SourceFile } from './source-file.ts';
