export { codeSource } from './code-source.ts';
export { git } from './files/git.ts';
export { leftOut } from './files/left-out.ts';
export { readSource } from './files/read-source.ts';
export { findUnmatchedRules } from './files/unmatched-rules.ts';
export { type FolderPolicy, folderPolicy } from './folder-policy.ts';
export { buildInParts, type PacketReader } from './navigation/build-in-parts.ts';
export { CODE_OPERATIONS, type CodeApi, codeApi } from './navigation/operations.ts';
export type { CodeServices } from './navigation/record-page.ts';
export type {
  CodeReference,
  Outline,
  OutlineItem,
  References,
  SearchHit,
  SearchResults,
} from './navigation/results.ts';
export { SentLines } from './navigation/sent-lines.ts';
export { type Nearby, withNearbyFiles } from './nearby-files.ts';
export { projectOpener } from './open-project.ts';
export { openProjectFiles } from './open-project-files.ts';
export { grammarOf, languageOf } from './outline/languages.ts';
export { markdownHeadings } from './outline/sections.ts';
export type { FileScope, ProjectFiles, RestrictedFile } from './project-files.ts';
export { roleOf } from './ranking/file-role.ts';
export { pathWithin, realPathOf } from './real-paths.ts';
export type { IndexProgress } from './search/settings.ts';
export { SourceFile } from './source-file.ts';
