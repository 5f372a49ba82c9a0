import { childrenOf, field, isComment, type SyntaxNode } from '../../parsing.ts';
import { type Convention, type DocSite, linesOf, qualify } from '../convention.ts';
import { LeadIns } from '../lead-in.ts';
import { anchorIfUndocumented, isStarredDoc } from '../starred-docs.ts';
import { starredComment } from '../wrap.ts';

interface JsDefinition {
  name: string;
  kind: DocSite['kind'] | 'namespace';
  /** The node that contains the definition's members. */
  body?: SyntaxNode | undefined;
}

interface JsStatement extends JsDefinition {
  /** The statement's first decorator, or else `node`. */
  first: SyntaxNode;
  node: SyntaxNode;
}

const FUNCTION = /^(arrow_function|(generator_)?function(_declaration|_expression|_signature)?)$/;
const CLASS = /^(class|(abstract_class|class|interface|enum)_declaration)$/;
const METHOD = /^(method_definition|(abstract_)?method_signature)$/;
const WRAPPER = /^(ambient_declaration|expression_statement|(parenthesized|as|satisfies)_expression)$/;

export const javascript: Convention = {
  sites(root, text) {
    const leadIns = new LeadIns(root, text, ['comment']);
    const sitesIn = (scope: SyntaxNode | undefined, owner: string): DocSite[] =>
      overloadGroups(statementsIn(scope)).flatMap((group) => {
        const [{ name: own, kind, body, first, node }] = group;
        const name = qualify(owner, own);
        const members = sitesIn(body, name);
        if (kind === 'namespace') return members;
        const anchors = group.map((one) => anchorIfUndocumented(one.first, leadIns));
        const isDocumented = anchors.includes(undefined) || group.some(hasDocAfterDecorator);
        const place = anchors[0] && !isDocumented && leadIns.placeAbove(anchors[0]);
        return place ? [{ name, kind, ...linesOf(first, group.at(-1)?.node ?? node), ...place }, ...members] : members;
      });
    return sitesIn(root, '');
  },
  render: (doc, { indent }) => starredComment(doc.replaceAll('*/', '*\\/'), indent),
};

function statementsIn(scope: SyntaxNode | undefined): JsStatement[] {
  const statements: JsStatement[] = [];
  // The first decorator is remembered for the next statement, because TypeScript's grammar makes a method's decorators
  // its siblings.
  let decorator: SyntaxNode | undefined;
  for (const node of childrenOf(scope)) {
    if (node.type === 'decorator') decorator ??= node;
    else if (!isComment(node.type)) {
      const definition = definitionOf(node);
      if (definition) statements.push({ ...definition, first: decorator ?? node, node });
      decorator = undefined;
    }
  }
  return statements;
}

/** Groups the statements that share one doc: overloads, and a getter with its setter. */
function overloadGroups(statements: JsStatement[]): [JsStatement, ...JsStatement[]][] {
  const groups: [JsStatement, ...JsStatement[]][] = [];
  for (const statement of statements) {
    const group = groups.at(-1);
    const isSame = group?.[0].name === statement.name && group[0].kind === statement.kind && !statement.body;
    if (isSame && isStatic(group[0].node) === isStatic(statement.node)) group.push(statement);
    else groups.push([statement]);
  }
  return groups;
}

const isStatic = (node: SyntaxNode): boolean => node.children.some((child) => child?.type === 'static');

function hasDocAfterDecorator({ first, node }: JsStatement): boolean {
  const between = childrenOf(node);
  for (let one = node.previousSibling; one && one.startIndex > first.startIndex; one = one.previousSibling)
    between.push(one);
  return between.some(
    (one) => one.previousSibling?.type === 'decorator' && isComment(one.type) && isStarredDoc(one.text),
  );
}

/** Returns the definition in a node, if any. `boundTo` is the name of the variable or property that holds the node. */
function definitionOf(node: SyntaxNode | undefined, boundTo?: string): JsDefinition | undefined {
  if (!node) return undefined;
  const { type } = node;
  const name = (): string => boundTo ?? nameOf(field(node, 'name', 'property')) ?? 'default';
  if (FUNCTION.test(type)) return { name: name(), kind: 'function' };
  if (CLASS.test(type)) return { name: name(), kind: 'class', body: field(node, 'body') };
  if (METHOD.test(type)) return { name: name(), kind: 'method' };
  if (WRAPPER.test(type)) {
    const inner = childrenOf(node).find((child) => !isComment(child.type));
    const isGlobal = type === 'ambient_declaration' && inner?.type === 'statement_block';
    return isGlobal ? { name: 'global', kind: 'namespace', body: inner } : definitionOf(inner, boundTo);
  }
  switch (type) {
    case 'export_statement':
      return definitionOf(field(node, 'declaration', 'value'));
    case 'module':
    case 'internal_module':
      return { name: name(), kind: 'namespace', body: field(node, 'body') };
    case 'lexical_declaration':
    case 'variable_declaration': {
      // A doc above `const a = …, b = …` belongs to the first variable.
      const declarator = childrenOf(node).find((child) => child.type === 'variable_declarator');
      const variable = declarator && field(declarator, 'name');
      if (!declarator || variable?.type !== 'identifier') return undefined;
      return definitionOf(field(declarator, 'value'), variable.text);
    }
    case 'field_definition':
    case 'public_field_definition': {
      const value = definitionOf(field(node, 'value'), name());
      return value?.kind === 'function' ? { ...value, kind: 'method' } : value;
    }
    case 'assignment_expression':
      return assignedDefinition(node);
    default:
      return undefined;
  }
}

/** Recognises CommonJS exports and methods on a prototype. Any other assigned function is treated as a callback. */
function assignedDefinition(node: SyntaxNode): JsDefinition | undefined {
  const target = field(node, 'left')?.text ?? '';
  const right = field(node, 'right');
  if (target === 'module.exports') return definitionOf(right);
  const exported = /^(?:module\.)?exports\.([\w$]+)$/.exec(target)?.[1];
  if (exported) return definitionOf(right, exported);
  if (!/^[\w$.]+\.prototype\.[\w$]+$/.test(target)) return undefined;
  const method = definitionOf(right, target.replace('.prototype.', '.'));
  return method?.kind === 'function' ? { ...method, kind: 'method' } : undefined;
}

const nameOf = (node: SyntaxNode | undefined): string | undefined =>
  node?.type === 'string' ? node.text.slice(1, -1) : node?.text;
