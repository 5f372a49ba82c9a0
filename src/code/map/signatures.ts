import { firstLine, plural } from '../../base/index.ts';
import type { Candidate } from '../../context/index.ts';
import type { CodeFile } from '../graph/code-file.ts';
import { type CodeSymbol, isCallable } from '../outline/symbol.ts';
import type { MapPage } from './page.ts';
import type { RankedSymbol } from './rank-symbols.ts';

const MAX_SIGNATURE_LENGTH = 180;
const MAX_LINES = 12;
const MAX_SYMBOLS = 12;
/** The search for a signature that still fits ends after this many in a row did not fit. */
const MISSES_IN_A_ROW = 30;
const NOT_SIGNATURE = /^(?:\/\/|\/\*|\*(?:\s|\/|$)|# |#\[|@[\w.:]+(?:\(.*\))?$)/;

/** Picks the best symbols that fit the page, with their enclosing symbols, and makes one candidate for each file. */
export function renderSignatures(ranked: readonly RankedSymbol[], page: MapPage): Candidate[] {
  const files = new Map<CodeFile, { score: number; lines: Map<CodeSymbol, string> }>();
  let misses = 0;
  for (const { code, symbol, score } of ranked) {
    const file = files.get(code) ?? { score, lines: new Map<CodeSymbol, string>() };
    const added: [CodeSymbol, string][] = [];
    for (let next: CodeSymbol | undefined = symbol; next && !file.lines.has(next); next = next.parent) {
      added.push([next, lineOf(code, next, page)]);
    }
    if (
      page.take(
        added.map(([, line]) => line),
        files.has(code) ? undefined : { heading: code.file.path, path: code.file.path },
      )
    ) {
      for (const [shown, line] of added) file.lines.set(shown, line);
      files.set(code, file);
      misses = 0;
    } else if (++misses >= MISSES_IN_A_ROW) break;
  }
  const best = ranked[0]?.score || 1;
  return [...files].map(([code, { score, lines }]) => {
    const inOrder = [...code.symbols.values()].flatMap((symbol) => lines.get(symbol) ?? []);
    return page.candidate({ heading: code.file.path, path: code.file.path }, [...new Set(inOrder)], {
      score: (0.9 * score) / best,
      reason: `the signatures of ${plural(lines.size, 'central symbol')}`,
      symbols: [...lines.keys()].slice(0, MAX_SYMBOLS).map(({ qualifiedName }) => qualifiedName),
    });
  });
}

/**
 * Formats a signature on one line, after its line number. The text comes from the redacted file, so truncating it
 * cannot expose a secret.
 */
function lineOf(code: CodeFile, symbol: CodeSymbol, { redact }: MapPage): string {
  const { file } = code;
  const declaration = code.declarationOf(symbol);
  const start = declaration ? file.lineAt(declaration.name.startIndex) : symbol.signature.start;
  // A declaration without a body, such as an interface method, has a `headEnd` at the end of its name.
  const isBare = !declaration || declaration.headEnd <= declaration.name.endIndex;
  const isPrototype = isBare && isCallable(symbol.kind) && symbol.kind !== 'macro';
  const last = isPrototype ? Math.min(symbol.end, start + MAX_LINES) : symbol.signature.end;
  const end = Math.max(start, last);
  const lines = file.maskedLines(redact).slice(start - 1, end);
  const column = isBare ? 0 : declaration.headEnd - (file.lineStarts()[end - 1] ?? 0);
  // The last line is cut at the end of the signature only if redaction did not change it, because the offset would
  // otherwise be wrong.
  if (column > 0 && lines.at(-1) === file.lines[end - 1]) lines.push(lines.pop()?.slice(0, column));
  const signature = lines
    .map((line = '') => line.trim().replace(/ (?:\/\/|#) .*/, ''))
    .filter((line, at) => at === 0 || !NOT_SIGNATURE.test(line))
    .join(' ')
    .slice(0, MAX_SIGNATURE_LENGTH * 4)
    .replace(/\s+/g, ' ')
    .replace(/(?<=[(<]) |,? (?=\))|, (?=>)/g, '')
    .replace(/(?: ?(?:[{([<:;,=]|=>))+ ?$/, '');
  let indent = '';
  for (let outer = symbol.parent; outer; outer = outer.parent) indent += '  ';
  return `${indent}${start}: ${firstLine(signature, MAX_SIGNATURE_LENGTH)}`;
}
