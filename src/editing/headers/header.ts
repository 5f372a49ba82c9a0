import { hazardIn } from '../docs/hazards.ts';
import { asComment, type CommentSyntax, escapeComment, syntaxOfFile, withoutClosingStars } from './comment-syntax.ts';
import { type LeadingComment, leadingComments } from './leading-comments.ts';
import { afterPreamble } from './preamble.ts';
import { canBeSummary, isDistinctive, type Recognition, recognise } from './recognise.ts';
import { fillLine, fillTemplate, type TemplateValues, templateLines } from './template.ts';

/** A file's text after its header was checked, and what had to be done to it. */
export interface HeaderUpdate {
  text: string;
  state: 'ok' | 'added' | 'mended';
}

interface PresentHeader extends Recognition {
  comment: LeadingComment;
}

// Only this many leading comments are considered as the header.
const MAX_COMMENTS = 10;

/** Inserts `header` at the top of a file as a comment. Returns undefined if the file's comment syntax is unknown. */
export function withHeader(path: string, text: string, header: string): string | undefined {
  const syntax = syntaxFor(path, text);
  if (!syntax) return undefined;
  if (!header.trim()) return text;
  const offset = afterPreamble(syntax.language, text);
  const [above, below] = [text.slice(0, offset), text.slice(offset)];
  const comment = asComment(templateLines(escapeComment(header, syntax)), syntax);
  // The blank line keeps the header from becoming the doc of what follows, such as a Go package.
  const gap = below === '' || below.startsWith('\n') ? '' : '\n';
  return `${above}${above === '' || above.endsWith('\n') ? '' : '\n'}${comment}\n${gap}${below}`;
}

/**
 * Adds the template's header, or updates an outdated form of it, keeping its year and summary. A line that does not
 * clearly belong to the header is never removed. A summary that reads like a legal notice or a directive is never
 * written. Returns undefined if the file's comment syntax is unknown.
 */
export function updateHeader(
  path: string,
  text: string,
  template: string,
  values: { year: number; summary?: string | undefined },
): HeaderUpdate | undefined {
  const syntax = syntaxFor(path, text);
  if (!syntax) return undefined;
  const lines = templateLines(escapeComment(template, syntax));
  const summary = values.summary?.replace(/\s+/g, ' ').trim() ?? '';
  const isUsable = canBeSummary(summary, path) && !hazardIn(summary, '');
  const filling = { path, year: values.year, summary: isUsable ? summary : undefined };
  const headers = presentHeaders(path, text, lines, syntax).map((header) => ({
    ...header,
    updated: updatedLines(header, lines, filling, syntax),
  }));
  if (headers.some(({ comment, updated }) => wording(comment.lines) === wording(updated))) return { text, state: 'ok' };

  const preambleEnd = afterPreamble(syntax.language, text);
  const outdated = headers.find(({ comment, isShared }) => !isShared && comment.start >= preambleEnd);
  if (outdated) return { text: rewrite(text, outdated.comment, outdated.updated, syntax), state: 'mended' };
  const added = withHeader(path, text, fillTemplate(template, filling)) ?? text;
  return { text: added, state: added === text ? 'ok' : 'added' };
}

/** Whether the template has `{summary}` and the file's current header has no summary. */
export function needsSummary(path: string, text: string, template: string): boolean {
  const syntax = syntaxFor(path, text);
  if (!syntax || !template.includes('{summary}')) return false;
  const headers = presentHeaders(path, text, templateLines(escapeComment(template, syntax)), syntax);
  return !headers.some(({ pairs }) => pairs.some((pair) => pair?.summary));
}

function syntaxFor(path: string, text: string): CommentSyntax | undefined {
  const syntax = syntaxOfFile(path, text);
  // A PHP file that does not start with `<?php` gets no comment, because PHP prints everything outside its tags.
  return syntax?.language === 'php' && !/^(#!.*\n)?\s*<\?php\b/i.test(text) ? undefined : syntax;
}

function presentHeaders(path: string, text: string, template: string[], syntax: CommentSyntax): PresentHeader[] {
  const preambleEnd = afterPreamble(syntax.language, text);
  // Comments inside the preamble count too, because a header can overlap it, as when it is followed by an encoding line
  // or contains a pragma.
  const inPreamble = leadingComments(text, 0, syntax).filter(({ start }) => start < preambleEnd);
  const comments = [...leadingComments(text, preambleEnd, syntax), ...inPreamble].slice(0, MAX_COMMENTS);
  return comments.flatMap((comment) => {
    // If the template is only a summary, a comment directly above code is skipped, because it could just as well be
    // that code's doc.
    if (comment.touchesCode && !template.some(isDistinctive)) return [];
    const neighbours = comments.flatMap((other) => (other === comment ? [] : other.lines));
    const recognition = recognise(template, comment.lines, escapeComment(path, syntax), neighbours);
    return recognition ? { ...recognition, comment } : [];
  });
}

/** Returns the comment's lines, with outdated ones replaced from the template. Its other lines stay above or below. */
function updatedLines(
  { comment, pairs }: PresentHeader,
  template: string[],
  values: TemplateValues,
  syntax: CommentSyntax,
): string[] {
  const paired = pairs.filter((pair) => pair !== undefined);
  const year = paired.find((pair) => pair.year)?.year ?? values.year;
  const summary = paired.find((pair) => pair.summary)?.summary ?? values.summary;
  const taken = new Set(paired.map(({ at }) => at));
  const first = Math.min(...taken);
  const continuation = continuationOfSummary(comment.lines, pairs, taken);
  const header = template.flatMap((line, index) => {
    const pair = pairs[index];
    const lacksSummary = line.includes('{summary}') && !pair?.summary;
    const kept = pair?.isCurrent && !lacksSummary ? comment.lines[pair.at] : undefined;
    const filled = kept ?? fillLine(line, { ...values, year: pair?.year ?? year, summary });
    if (filled === undefined) return [];
    const own = kept ?? escapeComment(comment.opening?.includes('/*') ? withoutClosingStars(filled) : filled, syntax);
    return [own, ...(pair?.summary ? continuation.splice(0) : [])];
  });
  const below = comment.lines.filter((_, at) => at > first && !taken.has(at));
  return [...comment.lines.slice(0, first), ...header, ...below];
}

/** Returns the lines that a long summary was wrapped onto, and adds their indexes to `taken`. */
function continuationOfSummary(lines: string[], pairs: Recognition['pairs'], taken: Set<number>): string[] {
  const start = (pairs.find((pair) => pair?.summary)?.at ?? lines.length) + 1;
  let end = start;
  while (lines[end] && !taken.has(end)) taken.add(end++);
  return lines.slice(start, end);
}

/** Normalises lines for comparison, so that blank lines and spacing alone cause no change. */
const wording = (lines: string[]): string => lines.join(' ').replace(/\s+/g, ' ').trim();

function rewrite(text: string, comment: LeadingComment, lines: string[], syntax: CommentSyntax): string {
  const { start, end, opening } = comment;
  const originalLines = new Map(
    opening
      ? []
      : text
          .slice(start, end)
          .split('\n')
          .map((raw, at) => [comment.lines[at], raw]),
  );
  const written = opening
    ? asComment(lines, syntax, opening)
    : lines.map((line) => originalLines.get(line) ?? asComment([line], syntax)).join('\n');
  const wouldDocumentPackage =
    syntax.language === 'go' &&
    /^\npackage /.test(text.slice(end)) &&
    !lines.some((line) => /^(Package|Command) /.test(line));
  return text.slice(0, start) + written + (wouldDocumentPackage ? '\n' : '') + text.slice(end);
}
