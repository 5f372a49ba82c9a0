import { oneLine } from '../../context/index.ts';
import type { Packet } from '../../index.ts';

export const READ_ONLY = { readOnlyHint: true, openWorldHint: false };

export const text = (content: string) => ({ content: [{ type: 'text' as const, text: content }] });

/**
 * Replacements for the library's messages, which name command-line flags and task fields. A model knows only the tools'
 * arguments.
 */
const TOOL_TERMS: [RegExp, string][] = [
  [/\(--max-tokens (\d+)\)/g, '(maxTokens: $1)'],
  [/; it needs a local model or --local/g, ', so it is never sent over MCP'],
  [/\b([Tt]he) target "/g, '$1 symbol "'],
  [/The task has no summary\n.*/g, 'There is nothing to look for\nGive task, files or diff.'],
  [/The task names code but no project\n.*/g, 'This server has no project'],
  [/the roots or include patterns/g, 'the given paths'],
];

export const inToolTerms = (message: string): string =>
  TOOL_TERMS.reduce((reworded, [pattern, replacement]) => reworded.replace(pattern, replacement), message);

/** Returns the packet's text exactly as recorded, followed by the notes from its receipt that the model should see. */
export function withFooter({ text: body, id, tokens, receipt }: Packet): string {
  const missed = receipt.excluded
    .filter(({ named }) => named)
    .map(({ path, detail, reason }) => `Left out ${path}: ${detail ?? reason}.`);
  return [
    body,
    ...[...receipt.notes, ...missed].map((line) => inToolTerms(oneLine(line))),
    `${tokens} tokens. What is in and out, and why: docket://receipts/${id}`,
  ].join('\n');
}
