import { DocketError, globMatcher, isGlob, normalisePath } from '../../base/index.ts';
import { withinProject } from '../files/within-project.ts';
import type { Workspace } from '../workspace.ts';
import { suggestPaths } from './nearest-paths.ts';

/** Returns a note for each include pattern that matches no file. Otherwise the project would seem to lack the code. */
export function describeUnmatched(workspace: Workspace, include: readonly string[]): string[] {
  const { index, project, request } = workspace;
  return include
    .filter((pattern) => {
      const matches = globMatcher([withinProject(pattern, project.root)]);
      return !pattern.startsWith('!') && !index.files.some(({ path }) => matches(path));
    })
    .map((pattern) => `No file in scope matches ${pattern}. ${suggestScopes(workspace, pattern)}`.trim())
    .map((note) => request.redact(note).text);
}

/** Builds the error for include patterns that leave no file to search. */
export function emptyScope(workspace: Workspace, include: readonly string[]): DocketError {
  const mask = (text: string): string => workspace.request.redact(text).text;
  const suggestions = include.map((pattern) => suggestScopes(workspace, pattern)).join('');
  return new DocketError('not_found', `No file that may be searched matches ${mask(include.join(', '))}`, {
    hint: `${mask(suggestions)}Give folders, files or globs, relative to the project's folder.`,
  });
}

/** Suggests files and folders similar to a pattern's literal part. Forbidden and ignored paths are never suggested. */
function suggestScopes({ entries, project }: Workspace, pattern: string): string {
  const segments = normalisePath(withinProject(pattern, project.root)).split('/');
  const wanted = segments.filter((segment) => !isGlob(segment)).join('/');
  const places = new Set<string>();
  for (const { path, cause } of entries) {
    if (cause && cause !== 'outOfScope') continue;
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) places.add(path.slice(0, end));
  }
  // Nothing is suggested if the literal part exists, because the wildcard is then at fault and no other name would
  // help.
  return wanted === '' || places.has(wanted) ? '' : suggestPaths(wanted, places);
}
