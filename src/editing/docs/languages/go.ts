import { endOfLine } from '../../offsets.ts';
import { childrenOf, descendants, field, type SyntaxNode } from '../../parsing.ts';
import { type Convention, type DocSite, linesOf, ownName, qualify } from '../convention.ts';
import { LeadIns } from '../lead-in.ts';
import { prefixed, roomAfter, unindented, wrap } from '../wrap.ts';

const DIRECTIVE = /^\/\/([a-z0-9]+:[a-z0-9]|(line|extern|export) | ?nolint\b| ?\+\w| ?#nosec\b)/;
const EMPTY = /^\/\/\s*$/;

export const go: Convention = {
  sites(root, text) {
    const leadIns = new LeadIns(root, text, ['comment']);
    const isDocumented = (node: SyntaxNode): boolean =>
      leadIns.touching(node).some((comment) => !DIRECTIVE.test(comment.text) && !EMPTY.test(comment.text));
    const siteOf = (node: SyntaxNode, name: string, kind: DocSite['kind']): DocSite[] => {
      const place =
        !isDocumented(node) && ownName(name) !== '_' && leadIns.placeAbove(leadIns.touching(node)[0] ?? node);
      return place ? [{ name, kind, ...linesOf(node, node), ...place }] : [];
    };
    const typeSites = (declaration: SyntaxNode, spec: SyntaxNode): DocSite[] => {
      const isGroup = declaration.children.some((child) => child?.type === '(');
      // The comment above a group documents each type in it.
      const own = isDocumented(declaration) ? [] : siteOf(isGroup ? spec : declaration, nameOf(spec), 'class');
      const methods = childrenOf(field(spec, 'type')).filter(({ type }) => type === 'method_elem');
      return [...own, ...methods.flatMap((method) => siteOf(method, qualify(nameOf(spec), nameOf(method)), 'method'))];
    };
    return childrenOf(root).flatMap((node) => {
      if (node.type === 'function_declaration') return siteOf(node, nameOf(node), 'function');
      if (node.type === 'method_declaration') return siteOf(node, qualify(receiverOf(node), nameOf(node)), 'method');
      if (node.type !== 'type_declaration') return [];
      return childrenOf(node).flatMap((spec) => (spec.type === 'type_spec' ? typeSites(node, spec) : []));
    });
  },
  render(doc, site, text) {
    const lines = prefixed('//', wrap(startingWithName(unindented(doc), site), roomAfter(site.indent, '// ')));
    // Blank lines are added as gofmt would add them, between the doc and the declaration above it or the directives
    // below it.
    const followsCode = site.indent === '' && /[^\n]\n$/.test(text.slice(Math.max(0, site.offset - 2), site.offset));
    const below = text.slice(site.offset, endOfLine(text, site.offset)).trim();
    return [...(followsCode ? [''] : []), ...lines, ...(DIRECTIVE.test(below) ? ['//'] : [])];
  },
};

const nameOf = (node: SyntaxNode): string => field(node, 'name')?.text ?? '';

function receiverOf(method: SyntaxNode): string {
  const receiver = field(method, 'receiver');
  return (receiver && descendants(receiver, ['type_identifier'])[0]?.text) ?? '';
}

function startingWithName(doc: string, site: DocSite): string {
  const name = ownName(site.name);
  const text = doc.trim().replace(/^`([\p{L}\p{N}_.]+)(\(\))?`/u, '$1');
  const [first = '', second] = text.split(/[\s,:(]+/, 2);
  if (first === name) return text;
  if (first === site.name) return name + text.slice(first.length);
  const hasArticle = /^(An?|The)$/.test(first);
  if (hasArticle && second === name && site.kind === 'class') return text;
  const subject = /^(?:This|The)(?: `?[\w.]+`?)? (?:function|method|struct|type|interface) (?=[a-z]+s\b)/.exec(text);
  if (subject) return `${name} ${text.slice(subject[0].length)}`;
  const lowered = text.charAt(0).toLowerCase() + text.slice(1);
  if (hasArticle) return `${name} is ${lowered}`;
  const isVerb = /^[A-Za-z][a-z]*[^su']s$/.test(first) && first !== 'This';
  return isVerb || /^is$/i.test(first) ? `${name} ${lowered}` : `${name} - ${text}`;
}
