import type { Language, Span } from '../languages/language.ts';
import type { CodeSymbol } from './symbol.ts';
import type { Declaration, FileSyntax } from './syntax.ts';

const COMMENT_OR_DECORATOR = /^\s*(\/\/|\/\*|\*|#(?!include|if|endif|define|pragma)|@|\[\w.*\]\s*$|template\s*<)/;
const MAX_SIGNATURE_LINES = 12;

interface SourceText {
  text: string;
  lines: readonly string[];
  lineAt(offset: number): number;
}

/** Builds a symbol for each declaration except locals and parameters, in order of start, outer ones first. */
export function symbolsOf(source: SourceText, syntax: FileSyntax, language: Language): Map<Declaration, CodeSymbol> {
  const { declarations, scopes } = syntax;
  const textOf = ({ startIndex, endIndex }: Span) => source.text.slice(startIndex, endIndex);
  const holders: (Declaration | undefined)[] = [];
  for (const { owner, parent } of scopes) holders.push(declarations[owner] ?? holders[parent]);

  const symbols = new Map<Declaration, CodeSymbol>();
  const open: { symbol: CodeSymbol; endIndex: number }[] = [];
  // A symbol's leading comments cannot start at or above this line, where the previous symbol ended.
  let floor = 0;
  for (const declaration of declarations.toSorted((a, b) => a.startIndex - b.startIndex)) {
    const { kind, startIndex, endIndex, isMinor, isPrototype } = declaration;
    if (kind === 'local' || kind === 'parameter') continue;
    for (let last = open.at(-1); last && last.endIndex <= startIndex; last = open.at(-1)) {
      floor = Math.max(floor, last.symbol.end);
      open.pop();
    }
    const holder = holders[declaration.scope];
    const parent = holder && symbols.get(holder);
    const name = textOf(declaration.name);
    const ownName = [...declaration.qualifiers.map(textOf), name].join('.');
    const line = source.lineAt(startIndex);
    const symbol: CodeSymbol = {
      name,
      // Each symbol holds its full name. V8 does not copy the operands of a concatenation, so deep nesting takes no
      // quadratic time or space.
      qualifiedName: parent ? `${parent.qualifiedName}.${ownName}` : ownName,
      kind,
      parent,
      isMinor,
      isPrototype,
      start: startOfComments(source.lines, line, Math.max(floor, open.at(-1)?.symbol.signature.end ?? 0), language),
      end: source.lineAt(lastVisibleOffset(source.text, declaration)),
      signature: { start: line, end: Math.min(source.lineAt(declaration.headEnd - 1), line + MAX_SIGNATURE_LINES) },
    };
    symbols.set(declaration, symbol);
    open.push({ symbol, endIndex });
  }
  return symbols;
}

/** Returns the offset of a span's last visible character. Some grammars include trailing line breaks in a node. */
function lastVisibleOffset(text: string, { startIndex, endIndex }: Span): number {
  let last = endIndex - 1;
  while (last > startIndex && text.charCodeAt(last) <= 32) last--;
  return last;
}

function startOfComments(lines: readonly string[], line: number, floor: number, { syntax }: Language): number {
  let start = line;
  while (start - 1 > floor) {
    const above = COMMENT_OR_DECORATOR.test(lines[start - 2] ?? '')
      ? start - 1
      : syntax.leadInStart?.(lines, start - 1);
    if (above === undefined || above <= floor) break;
    start = above;
  }
  return start;
}
