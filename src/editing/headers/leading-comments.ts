import { endOfLine } from '../offsets.ts';
import type { CommentSyntax } from './comment-syntax.ts';

/** A block comment, or a run of line comments. */
export interface LeadingComment {
  start: number;
  end: number;
  /** The comment's lines, without their markers. */
  lines: string[];
  /** The opening marker of a block comment, such as `/**`. Undefined for line comments. */
  opening: string | undefined;
  /** Whether code follows with no blank line between. */
  touchesCode: boolean;
}

/** Matches white space and directives such as "use strict", which may come before a header. */
const SKIPPED = /(\s|(['"])use [a-z ]+\2;?|declare\(strict_types=1\);)*/y;
/** Matches doc comments and directives, which are never part of a header. */
const NOT_PROSE =
  /^(\/\/([/!][^/]|[/!]$|go:| \+build| ?@(ts-|flow|jsx)| ?eslint-)|#!|# (-\*-|shellcheck |pylint:|mypy:|ruff:|flake8:))/;

/** Finds the comments from `offset` up to the first code. */
export function leadingComments(text: string, offset: number, syntax: CommentSyntax): LeadingComment[] {
  const comments: LeadingComment[] = [];
  for (let at = offset; ; ) {
    SKIPPED.lastIndex = at;
    const start = at + (SKIPPED.exec(text)?.[0].length ?? 0);
    const found = blockAt(text, start, syntax) ?? lineCommentsAt(text, start, syntax);
    if (!found) return comments;
    const touchesCode = !/^[ \t]*(\n[ \t]*)?(\n|$)/.test(text.slice(found.end));
    if (found.lines.length > 0) comments.push({ ...found, start, touchesCode });
    at = found.end;
  }
}

type ParsedComment = Pick<LeadingComment, 'end' | 'lines' | 'opening'>;

function blockAt(text: string, start: number, { block }: CommentSyntax): ParsedComment | undefined {
  if (!block || !text.startsWith(block[0], start)) return undefined;
  const close = text.indexOf(block[1], start + block[0].length);
  if (close < 0) return undefined;
  const content = text.slice(start + block[0].length, close);
  const mark = block[0] === '/*' ? (/^[*!]/.exec(content)?.[0] ?? '') : '';
  const margin = block[0] === '/*' ? /^\s*(\*( |$))?/ : /^\s*/;
  const lines = content.slice(mark.length).trim().split('\n');
  return {
    end: close + block[1].length,
    lines: lines.map((line) => line.replace(margin, '').trimEnd()),
    opening: block[0] + mark,
  };
}

function lineCommentsAt(text: string, start: number, { line: marker }: CommentSyntax): ParsedComment | undefined {
  if (!marker || !text.startsWith(marker, start)) return undefined;
  const lines: string[] = [];
  let end = endOfLine(text, start);
  for (let at = start; text.startsWith(marker, at); at = end + 1) {
    const line = text.slice(at, endOfLine(text, at));
    if (NOT_PROSE.test(line)) break;
    lines.push(line.slice(marker.length).replace(/^ /, '').trimEnd());
    end = at + line.length;
  }
  return { end, lines, opening: undefined };
}
