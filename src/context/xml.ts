import type { Format, Frame, Framed } from './format.ts';
import { oneLine } from './markdown.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Matches the characters that XML 1.0 cannot represent, not even as character references. */
const UNWRITABLE = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const SPLIT_END = ']]]]><![CDATA[>';
const ENCODED = /\]\]\]\]><!\[CDATA\[>|\]\]><char code="(\d+)"\/><!\[CDATA\[/g;

const escaped = (text: string): string =>
  oneLine(text)
    .replace(UNWRITABLE, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`)
    .replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);

function startTag(name: string, attributes: Record<string, string | undefined>): string {
  const written = Object.entries(attributes).map(([key, value]) => (value ? ` ${key}="${escaped(value)}"` : ''));
  return `<${name}${written.join('')}>`;
}

const element = (name: string, attributes: Record<string, string | undefined> = {}): Frame => ({
  prefix: `${startTag(name, attributes)}<![CDATA[\n`,
  suffix: `\n]]></${name}>\n`,
});

function item({ kind, heading, speaker, origin: { path, startLine, endLine } = {} }: Framed): Frame {
  if (kind === 'code' && path !== undefined && startLine !== undefined) {
    const lines = `${startLine}-${endLine}`;
    return element('file', { path, lines, title: heading === `${path}:${lines}` ? undefined : heading });
  }
  return element('item', {
    kind,
    path,
    title: heading === path ? undefined : heading,
    speaker: speaker === path ? undefined : speaker,
  });
}

/**
 * Lays a packet out as well-formed XML, with the content unescaped in CDATA sections. A section is interrupted only for
 * what CDATA cannot hold: its own end marker, and the characters that XML forbids.
 */
export const XML: Format = {
  packet: { prefix: '<packet>\n', suffix: '</packet>\n' },
  section: ({ title, preamble }) => ({
    prefix: `${startTag('section', { title, note: preamble })}\n`,
    suffix: '</section>\n',
  }),
  item,
  today: { prefix: '<today>', suffix: '</today>\n' },
  task: () => element('task'),
  estimate: (framed) => ({ own: item(framed) }),
  encode: (content) =>
    content
      .replaceAll(']]>', SPLIT_END)
      .replace(UNWRITABLE, (character) => `]]><char code="${character.charCodeAt(0)}"/><![CDATA[`),
  decode: (body) => body.replace(ENCODED, (_, code?: string) => (code ? String.fromCharCode(Number(code)) : ']]>')),
};
