import { childrenOf, field, type SyntaxNode } from '../../parsing.ts';
import { type Convention, type DocSite, linesOf, qualify } from '../convention.ts';
import { LeadIns } from '../lead-in.ts';
import { anchorIfUndocumented } from '../starred-docs.ts';
import { starredComment } from '../wrap.ts';

const CLASS = /^(class|interface|enum|record|annotation_type)_declaration$/;
const METHOD = /^(method|constructor|compact_constructor|annotation_type_element)_declaration$/;
/** Matches, in this order: existing Javadoc markup, a Markdown code span, or a character that HTML reserves. */
const MARKUP = /(\{@\w[^{}]*\}|@param <\w+>|<\/?(?:p|ul|ol|li|code|em|b|i|br)>|&#?\w+;)|`([^`{}\n]+)`|[<>&]/g;
const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };

export const java: Convention = {
  sites(root, text) {
    const leadIns = new LeadIns(root, text, ['line_comment', 'block_comment']);
    const hasMarkdownDoc = (node: SyntaxNode): boolean =>
      leadIns.touching(node).some(({ text }) => /^\/{3} /.test(text));
    const sitesIn = (scope: SyntaxNode | undefined, owner: string): DocSite[] =>
      childrenOf(scope).flatMap((node) => {
        if (node.type === 'enum_body_declarations') return sitesIn(node, owner);
        const kind = CLASS.test(node.type) ? 'class' : METHOD.test(node.type) ? 'method' : undefined;
        if (!kind) return [];
        const name = qualify(owner, field(node, 'name')?.text ?? '');
        const members = kind === 'class' ? sitesIn(field(node, 'body'), name) : [];
        const anchor = !inheritsDoc(node) && !hasMarkdownDoc(node) && anchorIfUndocumented(node, leadIns);
        const place = anchor && leadIns.placeAbove(anchor);
        return place ? [{ name, kind, ...linesOf(node, node), ...place }, ...members] : members;
      });
    return sitesIn(root, '');
  },
  render: (doc, { indent }) => starredComment(asJavadoc(doc), indent),
};

/** Whether a method is marked @Override. Javadoc then shows the overridden method's doc, which a new one would hide. */
const inheritsDoc = (node: SyntaxNode): boolean =>
  childrenOf(childrenOf(node).find(({ type }) => type === 'modifiers')).some(({ text }) =>
    /^@(java\.lang\.)?Override$/.test(text),
  );

const asJavadoc = (doc: string): string =>
  doc
    .trim()
    .replace(
      MARKUP,
      (found, kept?: string, code?: string) => kept ?? (code ? `{@code ${code}}` : (ENTITIES[found] ?? '')),
    )
    .replace(/\n\n+(?=[^\s@<])/g, '\n\n<p>')
    .replaceAll('*/', '*&#47;')
    // The backslash of a Unicode escape becomes an entity. The compiler reads such escapes even in comments, where one
    // could close the comment or fail the build.
    .replaceAll('\\u', '&#92;u');
