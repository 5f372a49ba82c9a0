import { descendants, field, type SyntaxNode, withSyntaxTree } from '../../base/index.ts';
import type { Grammar } from './languages.ts';
import type { Call, CodeSymbol } from './symbol.ts';

const FUNCTION_VALUE = /^(arrow_function|function_expression|generator_function|class)$/;
const CONSTANT = /^(assignment|const_spec|var_spec)$/;
const TOP_LEVEL = /^(program|export_statement|module)$/;
const COMMENT_OR_DECORATOR = /^\s*(\/\/|\/\*|\*|#(?!include|if|endif|define|pragma)|@|\[\w.*\]\s*$|template\s*<)/;
const LONGEST_SIGNATURE = 12;

/** Error nodes are tolerated: whatever definitions the parser recovered count. */
export async function parseDefinitions(
  text: string,
  lines: readonly string[],
  grammar: Grammar,
): Promise<CodeSymbol[]> {
  const symbols = await withSyntaxTree(text, grammar.name, (root) => {
    const found: CodeSymbol[] = [];
    const open: { symbol: CodeSymbol; endIndex: number }[] = [];
    let floor = 0;
    for (const node of descendants(root, [...grammar.definitions, ...(grammar.bindings ?? [])])) {
      for (let last = open.at(-1); last && last.endIndex <= node.startIndex; last = open.at(-1)) {
        floor = Math.max(floor, last.symbol.end);
        open.pop();
      }
      const parent = open.at(-1)?.symbol;
      const value = grammar.bindings?.includes(node.type) ? boundValue(node, parent) : node;
      const names = value ? namesOf(node) : [];
      const name = names.at(-1);
      if (!value || !name) continue;
      const line = node.startPosition.row + 1;
      const symbol = {
        name,
        qualifiedName: [...(parent ? [parent.qualifiedName] : []), ...names].join('.'),
        parent,
        isConstant: CONSTANT.test(node.type),
        start: startOfComments(lines, line, Math.max(floor, parent?.signature.end ?? 0)),
        end: lastLineOf(node),
        signature: { start: line, end: Math.min(signatureEnd(value), line + LONGEST_SIGNATURE) },
      };
      found.push(symbol);
      open.push({ symbol, endIndex: node.endIndex });
    }
    return found;
  });
  return symbols ?? [];
}

export async function parseCalls(text: string, grammar: Grammar): Promise<Call[]> {
  const calls = await withSyntaxTree(text, grammar.name, (root) =>
    descendants(root, grammar.calls).flatMap((node) => {
      const callee = field(node, 'function', 'name', 'method', 'constructor', 'type', 'macro') ?? node.firstNamedChild;
      const [name, receiver] = identifiersOf(callee?.text.slice(-200) ?? '').reverse();
      return callee && name ? { name, receiver, line: callee.endPosition.row + 1 } : [];
    }),
  );
  return calls ?? [];
}

/** What a binding defines, or undefined for a mere local variable or property. */
function boundValue(node: SyntaxNode, parent: CodeSymbol | undefined): SyntaxNode | undefined {
  const value = field(node, 'value', 'right');
  if (value && FUNCTION_VALUE.test(value.type)) return value;
  const isVariable = node.type === 'variable_declarator' || CONSTANT.test(node.type);
  if (parent || !isVariable || field(node, 'name', 'left')?.type !== 'identifier') return undefined;
  return node.type.endsWith('_spec') || TOP_LEVEL.test(node.parent?.parent?.type ?? '') ? node : undefined;
}

/** The definition's name, after its receiver or class where that is written with it. */
function namesOf(node: SyntaxNode): string[] {
  // In C, `struct x` is a definition only with a body.
  if (node.type.endsWith('_specifier') && !field(node, 'body')) return [];
  let name = field(node, 'name', 'declarator', 'property', 'key', 'left', 'type');
  while (name?.type.endsWith('_declarator')) name = field(name, 'declarator') ?? name.firstNamedChild ?? undefined;
  const receiver = field(node, 'receiver')?.text.replace(/\[.*\]/, '');
  const own = identifiersOf(name?.text ?? '').filter((part) => !/^(this|self|module|exports|prototype)$/.test(part));
  return [...identifiersOf(receiver ?? '').slice(-1), ...own];
}

/** The names in `a.b::c<T>`, without type arguments. */
const identifiersOf = (text: string): string[] => text.replace(/<[^()]*>/g, '').match(/[\w$\u00c0-\uffff]+/g) ?? [];

const lastLineOf = ({ endPosition: { row, column } }: SyntaxNode): number => (column === 0 ? row : row + 1);

function signatureEnd(node: SyntaxNode): number {
  const body = field(node, 'body');
  if (!body) return node.startPosition.row + 1;
  let before = body.previousSibling;
  while (before?.type === 'comment') before = before.previousSibling;
  return (before?.endPosition ?? body.startPosition).row + 1;
}

function startOfComments(lines: readonly string[], line: number, floor: number): number {
  let start = line;
  while (start - 1 > floor && COMMENT_OR_DECORATOR.test(lines[start - 2] ?? '')) start--;
  return start;
}
