import { largest, type Page } from '../../base/index.ts';
import { oneLine } from '../../context/index.ts';

export interface GlobalOptions {
  json?: boolean;
  profile?: string;
  home?: string;
  agent?: string;
}

export interface PageOptions extends GlobalOptions {
  limit?: number;
  cursor?: string;
}

export interface PeriodOptions extends GlobalOptions {
  since?: string;
  until?: string;
}

/** Escapes control characters, so that stored text cannot move the cursor or hide a line of a report. */
export const printable = (text: string): string => text.replace(/[^\n\t]+/g, oneLine);

export const toJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Prints a result as JSON with --json, and otherwise as the lines that `describe` returns. */
export function print<Result>({ json }: GlobalOptions, result: Result, describe: (result: Result) => string[]): void {
  process.stdout.write(
    json
      ? toJson(result)
      : describe(result)
          .map((line) => `${printable(line)}\n`)
          .join(''),
  );
}

/** Prints progress, a summary or a warning to stderr, so that it stays out of piped output. */
export function printStatus(line: string): void {
  process.stderr.write(`${oneLine(line)}\n`);
}

export function printPage<Item>(
  options: GlobalOptions,
  page: Page<Item>,
  headings: string[],
  rowOf: (item: Item) => string[],
): void {
  print(options, page, ({ items }) => (items.length > 0 ? table([headings, ...items.map(rowOf)]) : []));
  if (options.json) return;
  if (page.items.length === 0) printStatus('Nothing to list.');
  if (page.nextCursor) printStatus(`There are more: add --cursor ${page.nextCursor}`);
}

export function table(rows: readonly string[][], indent = ''): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, column) => largest(cells, (row) => row[column]?.length ?? 0));
  return cells.map((row) =>
    (indent + row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).trimEnd(),
  );
}

export const toSeconds = (time: string): string => time.replace(/\.\d+Z$/, 'Z');

/** Returns a table under a title, or no lines if there are no rows. */
export const titled = (title: string, rows: readonly string[][]): string[] =>
  rows.length > 0 ? ['', title, ...table(rows, '  ')] : [];
