import Turndown from 'turndown';

const UNSEEN_TAGS = new Set('HEAD TITLE SCRIPT STYLE NOSCRIPT TEMPLATE IFRAME OBJECT SVG CANVAS NAV'.split(' '));
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

/** The part of a DOM element that the rules read. */
interface Element {
  nodeName: string;
  textContent: string | null;
  parentNode: { nodeName: string; previousElementSibling?: Element | null } | null;
  previousElementSibling: Element | null;
  children: ArrayLike<Element>;
  getAttribute(name: string): string | null;
  hasAttribute(name: string): boolean;
}

const isHidden = (node: Element): boolean =>
  UNSEEN_TAGS.has(node.nodeName.toUpperCase()) ||
  node.hasAttribute('hidden') ||
  HIDING_STYLE.test(node.getAttribute('style') ?? '');

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

const isFirstRow = ({ previousElementSibling, parentNode }: Element): boolean =>
  !previousElementSibling && !/^T(?:HEAD|BODY)$/.test(parentNode?.previousElementSibling?.nodeName ?? '');

const spanOf = (cell: Element): number => Math.min(Math.max(Number(cell.getAttribute('colspan')) || 1, 1), 50);

/** Converts HTML to Markdown, without scripts, styles, menus and the elements that are marked as hidden. */
export function htmlToMarkdown(html: string): string {
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  // Only markers at the start of a line are escaped. Escaping inside a line would hide secrets from the detector, such
  // as a token with an underscore.
  turndown.escape = (text) => text.replace(/^(?=#{1,6} |```|~~~)/, '\\');
  const rule = (name: string, filter: Turndown.Filter, replacement: (content: string, node: Element) => string) =>
    turndown.addRule(name, { filter, replacement });
  // Emphasis marks are dropped, because they could separate a password from the label that identifies it.
  rule('emphasis', ['em', 'i', 'strong', 'b'], (content) => content);
  rule('image', 'img', (_, node) => oneLine(node.getAttribute('alt') ?? ''));
  rule('link', 'a', (content, node) => {
    const target = node.getAttribute('href') ?? '';
    if (target.startsWith('#') && /^[#¶§]$/.test(content.trim())) return '';
    const isWorthKeeping = /^https?:/i.test(target) && content.trim() !== target && !content.includes('\n');
    return isWorthKeeping && content.trim() ? `[${content}](${target})` : content;
  });
  rule('heading', ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'], (content, { nodeName }) =>
    content.trim() ? `\n\n${'#'.repeat(Number(nodeName[1]))} ${oneLine(content)}\n\n` : '',
  );
  rule('preformatted', 'pre', (_, { textContent }) => {
    const code = textContent?.trimEnd() ?? '';
    const fence = code.includes('```') ? '~~~~' : '```';
    return `\n\n${fence}\n${code}\n${fence}\n\n`;
  });
  rule(
    'cell',
    ['th', 'td'],
    (content, node) => ` ${oneLine(content).replaceAll('|', '\\|')}${' |'.repeat(spanOf(node))}`,
  );
  rule('row', 'tr', (content, node) => {
    const columns = Array.from(node.children).reduce((total, cell) => total + spanOf(cell), 0);
    return `\n|${content}${isFirstRow(node) ? `\n|${' --- |'.repeat(columns)}` : ''}`;
  });
  rule('rows', ['thead', 'tbody', 'tfoot'], (content) => content);
  rule('unseen', isHidden, () => '');
  return turndown.turndown(html.replace(EMPTY_CELL, '$1\u200b')).replaceAll('\u200b', '');
}

/**
 * Matches an empty cell, which gets a zero-width space. Turndown would drop it and shift the later cells to the left.
 */
const EMPTY_CELL = /(<t[dh](?:\s[^<>]*)?>)(?=(?:\s|&nbsp;|<\/?(?:p|br|span)\s*\/?>)*<\/t[dh]>)/gi;
