import { largest } from '../base/index.ts';
import type { Format, Frame, Framed } from './format.ts';
import { TASK_SECTION } from './sections.ts';

/** Escapes line breaks and invisible characters, so that a name stays on one line. */
export const oneLine = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

const sectionHeading = ({ title, preamble }: { title: string; preamble?: string }): string =>
  `# ${title}\n${preamble ? `${preamble}\n` : ''}\n`;

/**
 * Builds a code fence that is longer than any run of backticks in the body. The content therefore cannot close its
 * fence, and a heading in it cannot pass for a heading of the packet.
 */
export function frame(heading: string, language: string | undefined, body: string): Frame {
  const fence = '`'.repeat(Math.max(3, largest(body.match(/`{3,}/g) ?? [], (run) => run.length) + 1));
  const info = language?.replace(/[^\w+#-]/g, '') ?? '';
  return { prefix: `${heading ? `## ${oneLine(heading)}\n` : ''}${fence}${info}\n`, suffix: `\n${fence}\n\n` };
}

const isOneLine = (text: string): boolean => !/[\n\r\v\f\x85\u2028\u2029]/.test(text);

/**
 * Builds the frame of a quoted message. A one-line message follows its speaker's name, in a fence that it shares with
 * its neighbours. A longer message gets its own fence, or one of its lines could pass for another speaker's.
 */
function quoteFrame(speaker: string, body: string, shares: { before: boolean; after: boolean }): Frame {
  if (isOneLine(body)) {
    return {
      prefix: `${shares.before ? '' : '```\n'}${oneLine(speaker)}: `,
      suffix: shares.after ? '\n' : '\n```\n\n',
    };
  }
  const { prefix, suffix } = frame(speaker, undefined, body);
  return { prefix: `#${prefix}`, suffix };
}

export function fenced(body: string): string {
  const { prefix, suffix } = frame('', undefined, body);
  return prefix + body + suffix;
}

function itemFrame({ heading, text, language, speaker, group }: Framed, before?: Framed, after?: Framed): Frame {
  if (speaker === undefined) return frame(heading, language, text);
  const isAlongside = (other?: Framed): other is Framed => other !== undefined && other.group?.key === group?.key;
  const sharesFence = (other?: Framed) => isAlongside(other) && isOneLine(other.text);
  const { prefix, suffix } = quoteFrame(speaker, text, { before: sharesFence(before), after: sharesFence(after) });
  return { prefix: isAlongside(before) ? prefix : `## ${oneLine(heading)}\n${prefix}`, suffix };
}

export const MARKDOWN: Format = {
  packet: { prefix: '', suffix: '' },
  section: (section) => ({ prefix: sectionHeading(section), suffix: '' }),
  item: itemFrame,
  today: { prefix: 'Today is ', suffix: '.\n\n' },
  task(summary, isLast) {
    const { prefix, suffix } = frame('', undefined, summary);
    return { prefix: sectionHeading(TASK_SECTION) + prefix, suffix: isLast ? suffix.slice(0, -1) : suffix };
  },
  estimate: ({ heading, language, speaker, text }) =>
    speaker === undefined
      ? { own: frame(heading, language, '') }
      : { own: quoteFrame(speaker, text, { before: true, after: true }), shared: frame(heading, undefined, '') },
  encode: (content) => content,
  decode: (body) => body,
};
