import { endOfLine, indentAt } from '../../offsets.ts';
import { childrenOf, field, isComment, type SyntaxNode } from '../../parsing.ts';
import { type Convention, type DocSite, linesOf, qualify } from '../convention.ts';
import { roomAfter, wrap } from '../wrap.ts';

const COMPOUND =
  /^(block|(if|try|with|for|while|match)_statement|(elif|else|except|except_group|finally|case)_clause)$/;
/** Matches the decorators of overloads, setters and deleters, whose doc belongs on the implementation or the getter. */
const DOCUMENTED_ELSEWHERE = /^@\s*((\w+\.)?overload|[\w.]+\.(setter|deleter))\s*(#.*)?$/;
const ENCODING_LINE = /^(?:.*\n)??[ \t]*#.*?coding[:=][ \t]*([-\w.]+)/;

export const python: Convention = {
  sites: (root, text) => sitesIn(root, '', text),
  render(doc, { kind, indent, offset }, text) {
    const isUnicode = /^utf[-_]?8/i.test(ENCODING_LINE.exec(text)?.[1] ?? 'utf-8');
    const needsEscapes = doc.includes('"""') || (!isUnicode && /\P{ASCII}/u.test(doc));
    const opening = doc.includes('\\') && !needsEscapes ? 'r"""' : '"""';
    const body = needsEscapes ? withEscapes(doc, isUnicode) : doc;
    const room = roomAfter(indent, opening);
    const [first = '', ...rest] = wrap(body, room);
    const closesOnItsLine = rest.length === 0 && first.length + 3 <= room && !/["\\]$/.test(first);
    const start = `${opening}${first.startsWith('"') ? ' ' : ''}${first}`;
    const lines = closesOnItsLine ? [`${start}"""`] : [start, ...rest, '"""'];
    // PEP 257 wants a blank line after the docstring of a class.
    return kind === 'class' && text.slice(offset, endOfLine(text, offset)).trim() ? [...lines, ''] : lines;
  },
};

function sitesIn(scope: SyntaxNode | undefined, owner: string, text: string): DocSite[] {
  return childrenOf(scope).flatMap((statement) => {
    if (COMPOUND.test(statement.type)) return sitesIn(statement, owner, text);
    const node = statement.type === 'decorated_definition' ? field(statement, 'definition') : statement;
    const isClass = node?.type === 'class_definition';
    if (!node || !(isClass || node.type === 'function_definition')) return [];
    const name = qualify(owner, field(node, 'name')?.text ?? '');
    const members = isClass ? sitesIn(field(node, 'body'), name, text) : [];
    const isExempt = childrenOf(statement).some(
      (one) => one.type === 'decorator' && DOCUMENTED_ELSEWHERE.test(one.text),
    );
    const place = !isExempt && placeForDocstring(node, text);
    const kind = isClass ? 'class' : owner ? 'method' : 'function';
    return place ? [{ name, kind, ...linesOf(statement, statement), ...place }, ...members] : members;
  });
}

/**
 * Finds where a docstring goes. Returns undefined if there already is one, or if the body is on the signature's line.
 */
function placeForDocstring(node: SyntaxNode, text: string): Pick<DocSite, 'offset' | 'indent'> | undefined {
  const [first] = codeIn(field(node, 'body'));
  const colon = node.children.find((child) => child?.type === ':');
  if (!first || !colon || isDocstring(first)) return undefined;
  // A type comment only counts directly after the signature, so the docstring goes below it.
  const restOfSignature = /[ \t]*(#.*)?\n([ \t]*# type: .*\n)*/y;
  restOfSignature.lastIndex = colon.endIndex;
  const indent = indentAt(text, first.startIndex);
  return indent && restOfSignature.test(text) ? { offset: restOfSignature.lastIndex, indent } : undefined;
}

function isDocstring(node: SyntaxNode): boolean {
  if (node.type === 'string') return /^[ru]?['"]/i.test(node.text);
  if (node.type === 'concatenated_string') return codeIn(node).every(isDocstring);
  if (node.type !== 'expression_statement' && node.type !== 'parenthesized_expression') return false;
  const inner = codeIn(node);
  return inner.length === 1 && inner.every(isDocstring);
}

const codeIn = (node: SyntaxNode | undefined): SyntaxNode[] => childrenOf(node).filter(({ type }) => !isComment(type));

function withEscapes(doc: string, isUnicode: boolean): string {
  const escaped = doc.replaceAll('\\', '\\\\').replaceAll('"""', '\\"\\"\\"');
  if (isUnicode) return escaped;
  return escaped.replace(/\P{ASCII}/gu, (one) => `\\U${(one.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`);
}
