import { posix } from 'node:path';
import {
  type Config,
  groupBy,
  normalisePath,
  parseJsonOrNothing,
  parseSpans,
  respell,
  spliced,
  stringsIn,
} from '../../base/index.ts';
import { pathsOfToolCall } from '../../guard/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { type Finding, findPlaceholders, placeholderFor, replaceRanges } from '../../redact/index.ts';
import type { HeldSecret } from './screen.ts';

/** By their exact names: a tool of some MCP server may write anywhere. */
const FILE_WRITING_TOOLS =
  `Write Edit MultiEdit NotebookEdit write edit write_file edit_file create_file write_to_file replace_in_file replace
  search_replace apply_patch apply_diff str_replace_editor str_replace_based_edit_tool`.split(/\s+/);

const PERSONAL = new Set(['email', 'phone', 'card']);
const LONGEST_PLACEHOLDER = 70;
/** As file-reading tools number their lines. */
const GUTTER = /\n *\d+(?:→|\t| \| )/g;

/** What became of one placeholder in a reply. */
export interface Fate {
  placeholder: Pick<Finding, 'kind' | 'fingerprint'>;
  tool: string | null;
  /** Why it was not restored. */
  left: 'unknown_secret' | 'tool_not_listed' | 'other_file' | null;
}

export const argumentsOf = (json: string): unknown => parseJsonOrNothing(json) ?? json;

const sameSpelling = (path: string): string => posix.normalize(normalisePath(path));

/** Puts back into one reply what was masked in its own request. */
export class Restorer {
  readonly #secrets: Map<string, HeldSecret[]>;
  readonly #filesOf: (callId: string) => readonly string[];
  readonly #tools: readonly string[];
  readonly #personal: boolean;

  /** `filesOf` gives what an earlier call of the request read or wrote. */
  constructor(
    secrets: readonly HeldSecret[],
    filesOf: (callId: string) => readonly string[],
    { restoreTools = FILE_WRITING_TOOLS, restorePersonal }: Pick<Config['gateway'], 'restoreTools' | 'restorePersonal'>,
  ) {
    this.#secrets = groupBy(secrets, ({ placeholder }) => placeholder);
    this.#filesOf = filesOf;
    this.#tools = restoreTools;
    this.#personal = restorePersonal && secrets.some(({ kind }) => PERSONAL.has(kind));
  }

  mayChangeCall(tool: string): boolean {
    return this.#personal || (this.#secrets.size > 0 && this.#tools.includes(tool));
  }

  /** Whether a streamed text has to wait for more, because it ends in what may become a placeholder. */
  isUnfinished(text: string): boolean {
    const tail = this.#personal ? /\[[^[\]\s]*$/.exec(text.slice(-LONGEST_PLACEHOLDER))?.[0] : undefined;
    return tail !== undefined && ('[REDACTED:'.startsWith(tail) || tail.startsWith('[REDACTED:'));
  }

  inText(text: string, fates: Fate[]): string {
    if (!this.#personal) return text;
    return replaceRanges(text, findPlaceholders(text), (placeholder) => {
      const value = this.#personalValue(placeholder);
      if (value !== undefined) fates.push({ placeholder, tool: null, left: null });
      return value ?? placeholderFor(placeholder);
    });
  }

  /** `json` may also be plain text, as a patch is. */
  async inCall(tool: string, json: string, fates: Fate[]): Promise<string> {
    if (!json.includes('REDACTED:')) return json;
    const isListed = this.#tools.includes(tool);
    const [target, ...others] = isListed
      ? new Set((await pathsOfToolCall(tool, argumentsOf(json))).writes.map(sameSpelling))
      : [];
    const restore = (text: string) =>
      replaceRanges(text, findPlaceholders(text), (placeholder) => {
        const held = this.#secrets.get(placeholderFor(placeholder));
        const value =
          this.#personalValue(placeholder) ?? (others.length === 0 ? this.#valueFrom(held ?? [], target) : undefined);
        fates.push({
          placeholder,
          tool,
          left: value !== undefined ? null : !held ? 'unknown_secret' : isListed ? 'other_file' : 'tool_not_listed',
        });
        return value ?? placeholderFor(placeholder);
      });
    if (parseJsonOrNothing(json) === undefined) return /^\s*\{/.test(json) ? json : restore(json);
    return spliced(
      json,
      stringsIn(parseSpans(json)).flatMap((node) => respell(node, restore(node.text ?? ''))),
    );
  }

  #personalValue(placeholder: Finding): string | undefined {
    return this.#personal && PERSONAL.has(placeholder.kind)
      ? this.#secrets.get(placeholderFor(placeholder))?.[0]?.value
      : undefined;
  }

  /** Of a call that touched several files, nobody can say which one the secret stood in. */
  #valueFrom(held: readonly HeldSecret[], target: string | undefined): string | undefined {
    const source = held.find(({ callId }) => {
      const files = new Set(this.#filesOf(callId ?? '').map(sameSpelling));
      return target !== undefined && files.size === 1 && files.has(target);
    });
    const value = source?.value;
    return value?.match(GUTTER)?.length === value?.match(/\n/g)?.length ? value?.replace(GUTTER, '\n') : value;
  }
}

/** Each once. An entry names the secret by its fingerprint alone. */
export function recordFates(journal: Journal, callId: string, fates: readonly Fate[]): void {
  const details = fates.map(({ placeholder: { kind, fingerprint = null }, tool, left }) => ({
    kind: kind.slice(0, 40),
    fingerprint,
    tool: tool && /^[\w.-]{1,64}$/.test(tool) ? journal.kit.redact(tool).text : null,
    why: left,
  }));
  for (const one of new Map(details.map((fields) => [JSON.stringify(fields), fields])).values()) {
    journal.append({ type: one.why ? 'placeholder.left' : 'placeholder.restored', subject: callId, details: one });
  }
}
