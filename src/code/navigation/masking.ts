import type { Redactor } from '../../redact/index.ts';
import type { CodeSymbol, LineRange } from '../outline/symbol.ts';
import type { SourceFile } from '../source-file.ts';

const MAX_LINE_LENGTH = 200;
const LEAD_IN = 60;
const HIDDEN = '[REDACTED]';

/** Shortens masked text to one line. Long text is truncated around `focus`, and never inside a placeholder. */
function shorten(masked: string, focus: string): string {
  const text = masked.trim().replaceAll('\t', ' ');
  if (text.length <= MAX_LINE_LENGTH) return text;
  const found = text.toLowerCase().indexOf(focus.toLowerCase());
  let start = found + focus.length > MAX_LINE_LENGTH ? Math.max(0, found - LEAD_IN) : 0;
  let end = start + MAX_LINE_LENGTH;
  for (const { index, 0: placeholder } of text.matchAll(/\[REDACTED:[^\]\s]{1,100}\]/g)) {
    const after = index + placeholder.length;
    if (index < start && start < after) start = index;
    if (index < end && end < after) end = after;
  }
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`;
}

/** Returns some lines as one short line. They are masked before they are truncated, so no part of a secret shows. */
export function excerptOf(file: SourceFile, { start, end }: LineRange, redact: Redactor, focus = ''): string {
  const lines = file.maskedLines(redact).slice(start - 1, end);
  if (lines.every((line) => line === undefined)) return HIDDEN;
  return shorten(lines.map((line) => line?.trim() ?? '').join(' '), focus);
}

/**
 * Masks a symbol's name. A name can be a secret that only its context reveals, as in a heading, so it is hidden unless
 * the masked file still shows it.
 */
export function maskName(name: string, file: SourceFile, symbol: CodeSymbol, redact: Redactor): string {
  const masked = file.maskedLines(redact);
  let shown = name;
  for (let each: CodeSymbol | undefined = symbol; each && masked !== file.lines; each = each.parent) {
    const { start, end } = each.signature;
    const head = masked.slice(start - 1, end).join('\n');
    const isChanged = head !== file.lines.slice(start - 1, end).join('\n');
    if (isChanged && !head.includes(each.name)) shown = shown.replaceAll(each.name, HIDDEN);
  }
  return shorten(redact(shown).text, '');
}

export const maskSymbol = (file: SourceFile, symbol: CodeSymbol | undefined, redact: Redactor): string | null =>
  symbol ? maskName(symbol.qualifiedName, file, symbol, redact) : null;

export const describeLines = (start: number, end: number): string => (start === end ? `${start}` : `${start}-${end}`);
