/** This file recognises the results of Docket's own memory tools when they come back in a client's history. */
import { isRecord, tryParseJson } from '../base/index.ts';

/**
 * Matches the result of a tool that changes memory. It allows only Docket's fixed wording and ids, so another tool with
 * the same name cannot pass off its own text as such a result.
 */
const OUTCOME =
  /^\{"commitId":"[0-9a-f]{24}","status":"[a-z]{9,11}","note":"(?:Stored\.|Memory says that already\.|Not stored yet: it waits for the owner, who approves it with `docket memory promote [0-9a-f]+`\.|Forgotten: \d+ items? and \d+ messages? will not be recalled again\.)"\}$/;

const isTrustedEntry = (entry: unknown): boolean =>
  isRecord(entry) &&
  (entry.trust === 'owner' ||
    entry.trust === 'agent' ||
    (typeof entry.note === 'string' && entry.note.includes('`docket memory review`')));

/** Checks whether a tool result comes from one of Docket's memory tools and holds nothing external. */
export function isOwnToolResult(tool: string | null | undefined, content: string): boolean {
  if (tool === 'propose_memory' || tool === 'forget_memory') return OUTCOME.test(content);
  const entries = tool === 'search_memory' ? tryParseJson(content) : undefined;
  return Array.isArray(entries) && entries.every(isTrustedEntry);
}
