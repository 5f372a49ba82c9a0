import * as z from 'zod';
import { plural, shortId } from '../base/index.ts';
import { fenced, oneLine, textOf } from '../context/index.ts';
import { describeSource, speakerOf } from '../sessions/index.ts';
import type { PackDocument } from './document.ts';

export const packFormatSchema = z.enum(['json', 'yaml', 'markdown']);

/** Returns a file name for a pack. It is made of ids and the pack's time, and contains no text that a user wrote. */
export const packFileName = ({ session, generatedAt, hash }: PackDocument): string =>
  `context-pack-${shortId(session.id)}-${generatedAt.replace(/[-:]|\.\d+/g, '')}-${shortId(hash)}.json`;

/**
 * Formats a pack as JSON (the default), YAML or Markdown. Only JSON and YAML can be verified.
 *
 * @example
 * import { formatPack } from 'docket-context';
 *
 * const { document } = await client.sessions.export('last');
 * console.log(await formatPack(document, 'markdown'));
 */
export async function formatPack(
  document: PackDocument,
  format: z.infer<typeof packFormatSchema> = 'json',
): Promise<string> {
  if (format === 'markdown') return asMarkdown(document);
  if (format === 'json') return `${JSON.stringify(document, null, 2)}\n`;
  // Strings are quoted, so that they survive tools that change line endings or trim lines.
  const { stringify } = await import('yaml');
  return stringify(document, {
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
    doubleQuotedAsJSON: true,
    aliasDuplicateObjects: false,
  });
}

const escapeMarkdown = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>&#|~!]/g, '\\$&');

function asMarkdown({ session, partial, counts, hash, generatedAt, messages, packets }: PackDocument): string {
  const facts = [
    `Session ${session.id}${partial ? ', **in part**' : ''}`,
    `${plural(counts.messages, 'message')}, ${plural(counts.sources, 'source')}, ${plural(counts.packets, 'packet')}`,
    `Pack ${hash}, generated ${generatedAt}`,
  ];
  const list = (lines: string[]) => (lines.length > 0 ? `${lines.map((line) => `- ${line}\n`).join('')}\n` : '');
  return [
    `# ${escapeMarkdown(session.title ?? 'Context pack')}\n\n${list(facts)}`,
    ...messages.flatMap((message) => [
      `## ${message.seq}. ${escapeMarkdown(speakerOf(message))} (${message.role}), ${message.createdAt}\n\n${fenced(message.content)}`,
      ...message.toolCalls.map((call) => `Calls ${escapeMarkdown(call.name)}:\n\n${fenced(call.arguments)}`),
      list(message.usedSources.map((source) => escapeMarkdown(describeSource(source)))),
    ]),
    ...packets.map(
      ({ id, tokens, parts }) => `## Packet ${id}, ${plural(tokens, 'token')}\n\n${fenced(textOf(parts))}`,
    ),
  ].join('');
}
