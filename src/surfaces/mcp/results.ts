import { oneLine } from '../../context/index.ts';
import type { Packet } from '../../index.ts';

export const READS = { readOnlyHint: true, openWorldHint: false };

export const text = (content: string) => ({ content: [{ type: 'text' as const, text: content }] });

/** The library's messages name command-line flags and task fields, and a model has only the tools' arguments. */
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

/** The packet's text exactly as the ledger has it, and then what its receipt says that the model should know. */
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
