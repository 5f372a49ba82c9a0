import { posix } from 'node:path';
import {
  type Config,
  groupBy,
  normalisePath,
  parseJsonOrNothing,
  parseSpans,
  respell,
  type Splice,
  spliced,
  stringsIn,
} from '../../base/index.ts';
import { pathsOfToolCall } from '../../guard/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { type Finding, findPlaceholders, placeholderFor, replaceRanges } from '../../redact/index.ts';
import type { HeldSecret } from './known-secrets.ts';
import { inPatch, withoutGutter } from './spellings.ts';

/** By their exact names: a tool of some MCP server may write anywhere. */
const FILE_WRITING_TOOLS =
  `Write Edit MultiEdit NotebookEdit write edit write_file edit_file create_file write_to_file replace_in_file replace
  search_replace apply_patch apply_diff str_replace_editor str_replace_based_edit_tool StrReplace insert_content
  search_and_replace replace_string_in_file multi_replace_string_in_file insert_edit_into_file`.split(/\s+/);

type Restoring = Pick<Config['gateway'], 'restoreTools' | 'restorePersonal'>;

export const restoresInto = (tool: string, { restoreTools = FILE_WRITING_TOOLS }: Restoring): boolean =>
  restoreTools.includes(tool);

interface Files {
  /** What an earlier call of the request read or wrote. */
  of(callId: string): readonly string[];
  /** A path from the project's root, where it lies in the project. */
  nameOf(path: string): string;
}

export const sameSpelling = (path: string): string => posix.normalize(normalisePath(path));

const PERSONAL = new Set(['email', 'phone', 'card']);
const LONGEST_PLACEHOLDER = 70;
const FILE_OF_PATCH = /^(?=\*\*\* (?:Add|Update|Delete) File: )/m;

/** What became of one placeholder in a reply. */
export interface Fate {
  placeholder: Pick<Finding, 'kind' | 'fingerprint'>;
  tool: string | null;
  /** What went back into a file. */
  secret?: HeldSecret | undefined;
  /** Why it was not restored. */
  left: 'unknown_secret' | 'tool_not_listed' | 'other_file' | null;
}

export const argumentsOf = (json: string): unknown => parseJsonOrNothing(json) ?? json;

const spellingFor = ({ value, inJson }: HeldSecret, target = ''): string =>
  inJson !== undefined && /\.json\w?$/i.test(target) ? inJson : withoutGutter(value);

/** Puts back into one reply what was masked in its own request. */
export class Restorer {
  readonly #secrets: Map<string, HeldSecret[]>;
  readonly #files: Files | undefined;
  readonly #config: Restoring;
  readonly #personal: boolean;

  constructor(secrets: readonly HeldSecret[], config: Restoring, files?: Files) {
    this.#secrets = groupBy(secrets, ({ placeholder }) => placeholder);
    this.#files = files;
    this.#config = config;
    this.#personal = config.restorePersonal && secrets.some(({ kind }) => PERSONAL.has(kind));
  }

  mayChangeCall(tool: string): boolean {
    return this.#personal || (this.#secrets.size > 0 && restoresInto(tool, this.#config));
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
    const isListed = restoresInto(tool, this.#config);
    const isPatch = /patch/i.test(tool);
    const targetOf = async (args: unknown) => {
      const targets = new Set(isListed ? (await pathsOfToolCall(tool, args)).writes.map(this.#spell) : []);
      return targets.size === 1 ? [...targets][0] : undefined;
    };
    const restorePart = (text: string, target: string | undefined) =>
      replaceRanges(text, findPlaceholders(text), (placeholder) => {
        const held = this.#secrets.get(placeholderFor(placeholder));
        const source = this.#sourceIn(held ?? [], target);
        const value = this.#personalValue(placeholder) ?? (source && spellingFor(source, target));
        fates.push({
          placeholder,
          tool,
          secret: source,
          left: value !== undefined ? null : !held ? 'unknown_secret' : isListed ? 'other_file' : 'tool_not_listed',
        });
        if (value === undefined) return placeholderFor(placeholder);
        return isPatch ? inPatch(value, text, placeholder.start) : value;
      });
    const target = await targetOf(argumentsOf(json));
    const restore = async (text: string) => {
      if (target !== undefined || !isPatch) return restorePart(text, target);
      let restored = '';
      for (const part of text.split(FILE_OF_PATCH))
        restored += part.includes('REDACTED:') ? restorePart(part, await targetOf({ patch: part })) : part;
      return restored;
    };
    if (parseJsonOrNothing(json) === undefined) return /^\s*\{/.test(json) ? json : restore(json);
    const splices: Splice[] = [];
    for (const node of stringsIn(parseSpans(json))) splices.push(...respell(node, await restore(node.text ?? '')));
    return spliced(json, splices);
  }

  #personalValue(placeholder: Finding): string | undefined {
    return this.#personal && PERSONAL.has(placeholder.kind)
      ? this.#secrets.get(placeholderFor(placeholder))?.[0]?.value
      : undefined;
  }

  /** Of a call that touched several files, nobody can say which one the secret stood in. */
  #sourceIn(held: readonly HeldSecret[], target: string | undefined): HeldSecret | undefined {
    return held.find(({ callId }) => {
      const files = new Set(this.#files?.of(callId ?? '').map(this.#spell));
      return target !== undefined && files.size === 1 && files.has(target);
    });
  }

  readonly #spell = (path: string): string => sameSpelling(this.#files?.nameOf(path) ?? path);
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
