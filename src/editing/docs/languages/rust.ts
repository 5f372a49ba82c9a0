import { childrenOf, field, type SyntaxNode } from '../../parsing.ts';
import { type Convention, type DocSite, linesOf, qualify } from '../convention.ts';
import { LeadIns } from '../lead-in.ts';
import { prefixed, roomAfter, unindented, wrap } from '../wrap.ts';

const CLASS = /^(struct|enum|union|trait)_item$/;
const FUNCTION = /^function(_signature)?_item$/;
const DOC_ATTRIBUTE = /^#!?\[\s*(cfg_attr\b[\s\S]*?,\s*)?doc\s*(=|\(\s*hidden)/;

export const rust: Convention = {
  sites(root, text) {
    const leadIns = new LeadIns(root, text, ['line_comment', 'block_comment', 'attribute_item']);
    const siteOf = (node: SyntaxNode, name: string, kind: DocSite['kind']): DocSite[] => {
      const above = leadIns.before(node);
      if (above.some(isOuterDoc) || childrenOf(field(node, 'body')).some(isInnerDoc)) return [];
      const first = above.find(({ type }) => type === 'attribute_item') ?? node;
      const place = leadIns.placeAbove(first);
      return place ? [{ name, kind, ...linesOf(first, node), ...place }] : [];
    };
    const sitesIn = (scope: SyntaxNode | undefined, owner: string, kind: 'function' | 'method'): DocSite[] =>
      childrenOf(scope).flatMap((node) => {
        const name = qualify(owner, field(node, 'name')?.text ?? '');
        const body = field(node, 'body');
        if (FUNCTION.test(node.type)) return siteOf(node, name, kind);
        if (CLASS.test(node.type)) return [...siteOf(node, name, 'class'), ...sitesIn(body, name, 'method')];
        if (node.type === 'mod_item') return sitesIn(body, name, 'function');
        if (node.type === 'foreign_mod_item') return sitesIn(body, owner, 'function');
        // A trait implementation is skipped, because it inherits the trait's docs, which new ones would hide.
        if (node.type !== 'impl_item' || field(node, 'trait')) return [];
        return sitesIn(body, qualify(owner, typeName(field(node, 'type')?.text ?? '')), 'method');
      });
    return sitesIn(root, '', 'function');
  },
  // The doc's indentation is removed, because an indented line would be compiled as a doc test.
  render: (doc, { indent }) => prefixed('///', wrap(unindented(doc), roomAfter(indent, '/// '))),
};

const isOuterDoc = (node: SyntaxNode): boolean =>
  node.type === 'attribute_item' ? DOC_ATTRIBUTE.test(node.text) : field(node, 'outer') !== undefined;

const isInnerDoc = (node: SyntaxNode): boolean =>
  node.type === 'inner_attribute_item' ? DOC_ATTRIBUTE.test(node.text) : field(node, 'inner') !== undefined;

const typeName = (type: string): string => type.split('<')[0]?.split(/::|\s/).at(-1) ?? type;
