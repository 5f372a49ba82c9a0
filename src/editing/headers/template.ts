import { posix } from 'node:path';
import { escapeRegExp } from '../../base/index.ts';

export interface TemplateValues {
  /** The file's path from the project's root, with `/` between folders. */
  path: string;
  /** The year, or a range such as "2019-2024". */
  year: number | string;
  summary?: string | undefined;
}

const PLACEHOLDER = /\{(file|path|year|summary)\}/g;
const YEARS = String.raw`(?:19|20)\d\d(?:\s*[-–,]\s*(?:\d{4}|\d\d|present))*`;
const ANY_PATH = String.raw`(?:[^\s:]+\.\w+|(?:[^\s:]+/)?[A-Z]\w+file)`;

/** Fills `{file}`, `{path}`, `{year}` and `{summary}`. Without a summary, a line that is only about it is left out. */
export function fillTemplate(template: string, values: TemplateValues): string {
  return templateLines(template)
    .flatMap((line) => fillLine(line, values) ?? [])
    .join('\n')
    .replace(/^\n+|\n+$/g, '');
}

export const templateLines = (template: string): string[] =>
  template
    .replace(/^\s*\n/, '')
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd());

/** Fills one template line. Returns undefined if the line is only about a summary and there is none. */
export function fillLine(line: string, { path, year, summary = '' }: TemplateValues): string | undefined {
  const values: Record<string, string> = {
    file: posix.basename(path),
    path,
    year: String(year),
    summary: summary.replace(/\s+/g, ' ').trim(),
  };
  return (values.summary ? line : withoutSummary(line))?.replace(PLACEHOLDER, (_, name: string) => values[name] ?? '');
}

/** Removes `{summary}` and the separator before it from a line. Returns undefined if no other placeholder is left. */
export function withoutSummary(line: string): string | undefined {
  if (!line.includes('{summary}')) return line;
  const rest = line.replace(/[-\s:–—|,]*\{summary\}\.?/g, '').replace(/^[-\s:–—|,]+/, '');
  return rest.search(PLACEHOLDER) < 0 ? undefined : rest;
}

export interface LineValues {
  year?: string;
  summary?: string;
  /** The path that the line contains. Only set when `matchLine` was not given a path to expect. */
  path?: string;
}

/** Matches `text` against a template line. Returns the placeholders' values, or undefined if it does not match. */
export function matchLine(line: string, text: string, path?: string): LineValues | undefined {
  const names: string[] = [];
  const source = line
    .trim()
    .split(PLACEHOLDER)
    .map((piece, at) => {
      if (at % 2 === 0) return escapeRegExp(piece).replace(/\s+/g, '\\s+');
      const isPath = piece === 'file' || piece === 'path';
      if (isPath && path !== undefined) return escapeRegExp(piece === 'file' ? posix.basename(path) : path);
      names.push(isPath ? 'path' : piece);
      return `(${isPath ? ANY_PATH : piece === 'year' ? YEARS : '\\S.*?'})`;
    })
    .join('');
  const match = new RegExp(`^${source}$`).exec(text.trim());
  return match ? Object.fromEntries(names.map((name, at) => [name, match[at + 1]])) : undefined;
}

export const yearsIn = (text: string): string | undefined => new RegExp(`\\b${YEARS}\\b`).exec(text)?.[0];

/** Returns the words of a line, without placeholders and years. */
export const wordsOf = (line: string): string[] =>
  line
    .replace(PLACEHOLDER, ' ')
    .replace(new RegExp(YEARS, 'g'), ' ')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];
