import { DocketError } from '../../base/index.ts';
import type { Redactor } from '../../redact/index.ts';
import type { FileEdit } from './parse-edits.ts';
import { restoreSecrets } from './restore-secrets.ts';

/**
 * Applies one file's edits in order. They are matched against the redacted text, which is what the model saw, and the
 * real secrets are restored in the result. `text` is undefined for a file that does not exist.
 */
export function applyEdits(text: string | undefined, edits: readonly FileEdit[], redact: Redactor): string {
  let edited = text === undefined ? undefined : redact(text).text;
  for (const [index, edit] of edits.entries()) {
    const refuse = (why: string) =>
      new DocketError('model_error', `Cannot apply edit ${index + 1} of ${edit.path}: ${why}`);
    if (!edit.search.trim()) {
      if (edited?.trim()) throw refuse('its SEARCH is empty, but the file exists');
      edited = edit.replace;
      continue;
    }
    if (edited === undefined) throw refuse('the file does not exist, so SEARCH must be empty');
    const [result, ...others] = findMatches(edited, edit);
    if (result === undefined) throw refuse('its SEARCH lines are not in the file');
    if (others.length > 0) throw refuse(`its SEARCH lines match ${others.length + 1} places, not one`);
    edited = result();
  }
  return restoreSecrets(text ?? '', edited ?? '', redact);
}

/** Finds where the edit applies. Tries exact lines first, then ignores trailing spaces, then matches inside a line. */
function findMatches(text: string, edit: FileEdit): (() => string)[] {
  const search = edit.search.replace(/\n$/, '');
  const replace = edit.replace.replace(/\n$/, '');
  const lines = text.split('\n');
  const wanted = search.split('\n');
  for (const normalise of [(line: string) => line, (line: string) => line.trimEnd()]) {
    const [present, sought] = [lines.map(normalise), wanted.map(normalise)];
    const starts = [...lines.keys()].filter((start) => sought.every((line, at) => present[start + at] === line));
    if (starts.length === 0) continue;
    const replacement = edit.replace === '' ? [] : [replace];
    return starts.map((start) => () => lines.toSpliced(start, wanted.length, ...replacement).join('\n'));
  }
  const found: (() => string)[] = [];
  for (let at = text.indexOf(search); at >= 0; at = text.indexOf(search, at + 1)) {
    const end = at + search.length;
    if (!splitsWord(text, at) && !splitsWord(text, end))
      found.push(() => text.slice(0, at) + replace + text.slice(end));
  }
  return found;
}

/** Whether an offset is inside a word. This keeps `x = 1` from matching within `max = 10`. */
const splitsWord = (text: string, offset: number): boolean =>
  offset > 0 && /^[\p{L}\p{N}_]{2}$/u.test(text.slice(offset - 1, offset + 1));
