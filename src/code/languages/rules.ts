import { childrenOf, memoize, type SyntaxNode } from '../../base/index.ts';
import type { DeclarationRule, Declared, Language, Span } from './language.ts';

const IDENTIFIER = /[\w$\u00c0-\uffff]+/g;

export const identifierOf = (language: Language): RegExp => language.identifier ?? IDENTIFIER;

/** Splits a list at white space. */
export const wordsOf = memoize((list: string): ReadonlySet<string> => new Set(list.match(/\S+/g)), 1000);

export const isListed = (list: string | undefined, word: string): boolean => !!list && wordsOf(list).has(word);

const pathsOf = memoize((selector: string) => selector.split(' ').map((path) => path.split('/')), 1000);

/**
 * Finds nodes below `node`. A selector is a path of steps joined by `/`. A step is a field's name, `:type` for the
 * children of that type, `*` for all named children, or `.` for the node itself. If several paths are separated by
 * spaces, the first that matches wins. There are no steps to a parent or sibling, because tree-sitter finds those by
 * searching from the root.
 */
export function select(node: SyntaxNode | undefined, selector: string | undefined): SyntaxNode[] {
  if (!node || !selector) return [];
  for (const path of pathsOf(selector)) {
    let nodes = [node];
    for (const step of path) {
      nodes = nodes.length === 1 && nodes[0] ? follow(nodes[0], step) : nodes.flatMap((parent) => follow(parent, step));
    }
    if (nodes.length > 0) return nodes;
  }
  return [];
}

function follow(node: SyntaxNode, step: string): SyntaxNode[] {
  if (step === '.') return [node];
  if (step === '*') return childrenOf(node);
  if (step.startsWith(':')) return childrenOf(node).filter(({ type }) => type === step.slice(1));
  return node.childrenForFieldName(step).filter((child) => child !== null);
}

/** Returns the first node that `select` finds. */
export function pick(node: SyntaxNode | undefined, selector: string | undefined): SyntaxNode | undefined {
  // Getting one child by its field is several times faster than listing the children.
  if (selector && /^\w+$/.test(selector)) return node?.childForFieldName(selector) ?? undefined;
  return select(node, selector)[0];
}

/** Selectors for the parts of a declaration. `name` and `body` default to the fields of those names. */
interface DeclarationSelectors extends Pick<Declared, 'isMinor' | 'isPrototype'> {
  name?: string;
  body?: string;
  type?: string;
  value?: string;
  bases?: string;
}

/** Builds the rule for a node that declares one name. */
export function declares(kind: Declared['kind'], parts: DeclarationSelectors = {}): DeclarationRule {
  return (node) => {
    const name = pick(node, parts.name ?? 'name');
    return name ? [declaredBy(node, kind, name, parts)] : [];
  };
}

/** Builds the rule for a node that declares several names of one type, as in `a, b int`. */
export function declaresEach(kind: Declared['kind'], parts: DeclarationSelectors = {}): DeclarationRule {
  return (node) => {
    const names = select(node, parts.name ?? 'name').filter(({ isNamed }) => isNamed);
    return names.map((name, at) => declaredBy(node, kind, name, at === 0 ? parts : { ...parts, value: undefined }));
  };
}

function declaredBy(node: SyntaxNode, kind: Declared['kind'], name: Span, parts: DeclarationSelectors): Declared {
  const [body, type, value] = [pick(node, parts.body ?? 'body'), pick(node, parts.type), pick(node, parts.value)];
  const { isMinor, isPrototype } = parts;
  return { kind, name, body, type, value, bases: select(node, parts.bases), isMinor, isPrototype };
}

const BOUND_NAME = /^(identifier|simple_identifier|shorthand_\w+)$/;
const NOT_A_PATTERN = /^(attribute|subscript|dot|scoped_identifier)$|_expression$/;

/** Finds the names that a destructuring pattern binds, skipping its keys, types and default values. */
export function namesInPattern(pattern: SyntaxNode | undefined): SyntaxNode[] {
  const names: SyntaxNode[] = [];
  const pending = pattern ? [pattern] : [];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const { type } = node;
    if (BOUND_NAME.test(type)) names.push(node);
    else if (!NOT_A_PATTERN.test(type)) {
      const skipped = ['key', 'type', 'condition', ...(type === 'binary_operator' ? [] : ['right'])].map(
        (field) => pick(node, field)?.id,
      );
      for (const child of childrenOf(node).reverse()) if (!skipped.includes(child.id)) pending.push(child);
    }
  }
  return names;
}

/** Builds the rule for a node that binds a pattern. The type and value are only kept if the pattern is a plain name. */
export function binds(
  kind: Declared['kind'],
  patterns: string,
  { type, value }: DeclarationSelectors = {},
): DeclarationRule {
  return (node) =>
    select(node, patterns).flatMap((pattern): Declared[] =>
      BOUND_NAME.test(pattern.type)
        ? [{ kind, name: pattern, type: pick(node, type), value: pick(node, value) }]
        : namesInPattern(pattern).map((name) => ({ kind, name, isMinor: true })),
    );
}

/** Maps several node types to the same rule. */
export const forTypes = <Rule>(types: string, rule: Rule): Record<string, Rule> =>
  Object.fromEntries([...wordsOf(types)].map((type) => [type, rule]));

export const wholeNode = (node: SyntaxNode): Span => node;

/** Replaces everything except line breaks with spaces, so that offsets and line numbers do not change. */
export const blank = (text: string): string => text.replace(/[^\n]+/g, (line) => ' '.repeat(line.length));

/**
 * Joins each run of line comments into one long comment. Python's grammar scans past all following comments at each
 * line break, which takes quadratic time. Inside a string the change is harmless.
 */
export function joinLineComments(text: string, marker: string): string {
  const lines = text.split('\n');
  let previous: number | undefined;
  const breaks = lines.map((): string => '\n');
  for (const [index, line] of lines.entries()) {
    const content = line.trimStart();
    if (content === '') continue;
    const isComment = content.startsWith(marker);
    if (isComment && previous !== undefined) breaks.fill(' ', previous, index);
    previous = isComment ? index : undefined;
  }
  return lines
    .map((line, index) => (breaks[index] === ' ' ? `${line.replace('\r', ' ')} ` : `${line}\n`))
    .join('')
    .slice(0, text.length);
}
