import { DocketError, plural } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import type { LineRange } from '../outline/symbol.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';

/** Parses `a.ts:40-70`, `a.ts:40` (that line) or `a.ts:40-` (to the end). Returns undefined for any other text. */
export function splitLineRange(given: string): (LineRange & { path: string }) | undefined {
  const [, path, first, last = first] = /^(.+):(\d{1,15})(?:-(\d{0,15}))?$/s.exec(given) ?? [];
  if (path === undefined) return undefined;
  const [start, end] = [Number(first), last ? Number(last) : Number.POSITIVE_INFINITY];
  if (start < 1) throw new DocketError('invalid_input', `The range in ${given} starts at 0, and lines count from 1`);
  if (end < start) throw new DocketError('invalid_input', `The range in ${given} ends before it starts`);
  return { path, start, end };
}

/** Claims a range of a file's lines, and adds a note if the range had to be adjusted. */
export function claimLineRange(file: SourceFile, range: LineRange, { request, notes }: Workspace): Claim {
  const last = Math.max(file.lines.length, 1);
  const length = `${file.path} has ${plural(file.lines.length, 'line')}`;
  if (range.start > last) throw new DocketError('invalid_input', `${length}, so there is no line ${range.start}`);
  if (range.end > last && Number.isFinite(range.end)) notes.push(`${length}, so the range ends there.`);
  // A multi-line secret has its placeholder on its first line. A range that starts inside the secret is extended to
  // that line, or the rest of the secret's lines would be missing with no explanation.
  const masked = file.maskedLines(request.redact);
  let { start } = range;
  while (start > 1 && masked[start - 1] === undefined) start--;
  if (start < range.start) {
    notes.push(`Line ${range.start} of ${file.path} is inside a secret, so the range starts at line ${start}.`);
  }
  const end = Math.min(range.end, last);
  return { file, start, end, score: 1, reason: 'lines named by the task', symbols: [], required: true };
}
