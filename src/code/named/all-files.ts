import { DocketError, formatNumber } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import type { Workspace } from '../workspace.ts';
import { wholeFile } from './whole-files.ts';

/**
 * The most characters that all files may have together. A packet's text is one string, which V8 limits to about twice
 * this length, and JSON escapes need the rest.
 */
const MAX_CHARACTERS = 200_000_000;

/** Claims every file in scope. Each is required, so a budget that is too small fails the build and drops nothing. */
export function claimAllFiles(workspace: Workspace): Claim[] {
  const claims: Claim[] = [];
  let characters = 0;
  for (const { path } of workspace.index.files) {
    const file = workspace.open(path);
    if (!file) continue;
    characters += file.text.length;
    if (characters > MAX_CHARACTERS) {
      throw new DocketError(
        'limit_exceeded',
        `The files in scope have more than ${formatNumber(MAX_CHARACTERS)} characters, the most that a packet can hold`,
        { hint: 'Narrow the scope with roots, include or exclude, or ask for the map.' },
      );
    }
    claims.push(wholeFile(file, 'the task asks for every file in scope'));
  }
  const { task } = workspace.request;
  // Fail, because an empty packet would overwrite a good one that --output saved earlier.
  if (claims.length === 0) {
    throw new DocketError('not_found', 'No file is in scope', {
      hint: task.include.some((one) => one.includes(','))
        ? 'Give each glob separately: a comma does not separate them.'
        : 'Check roots, include and exclude.',
    });
  }
  return claims;
}
