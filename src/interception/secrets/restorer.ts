import { randomBytes } from 'node:crypto';
import {
  applySplices,
  groupBy,
  PERSONAL_KINDS,
  parseSpans,
  replaceString,
  stringsIn,
  tryParseJson,
} from '../../base/index.ts';
import { effectsOfToolCall, readToolScript } from '../../guard/index.ts';
import { type Finding, findPlaceholders, placeholderFor, replaceRanges } from '../../redact/index.ts';
import { argumentsOf } from '../inspect-call.ts';
import type { InterceptionPolicy, PathPolicy } from '../policy.ts';
import { withoutGutter } from './escapes.ts';
import type { HeldSecret } from './known-secrets.ts';
import { RequestMasker } from './request-masker.ts';
import { findWrites, type MarkDestination, mayOverwrite } from './writes.ts';

/** What happened to one placeholder in a reply. */
export interface RestoreOutcome {
  placeholder: Pick<Finding, 'kind' | 'fingerprint'>;
  tool: string | null;
  /** The secret that was restored, with the file that it was restored into. */
  secret?: HeldSecret | undefined;
  /** Why the placeholder was not restored, or null if it was. */
  left: 'unknown_secret' | 'tool_not_listed' | 'other_file' | 'unreadable_write' | null;
}

export interface RestoredCall {
  /** The arguments to pass to the tool. */
  arguments: string;
  outcomes: RestoreOutcome[];
  /**
   * An explanation for the model. It is set if the call must not run, because it could overwrite a secret with a
   * placeholder.
   */
  stop?: string;
}

/** Returns a file's current text, or undefined if the file cannot be read on this machine. */
export type FileReader = (path: string) => Promise<string | undefined>;

const PERSONAL = new Set<string>(PERSONAL_KINDS);
const MAX_PLACEHOLDER_LENGTH = 70;
/**
 * Matches a placeholder with escaped brackets, as in a `sed` script. It cannot be restored but would still be written.
 */
const ESCAPED_PLACEHOLDER = /REDACTED:([a-z][a-z0-9-]*):([0-9a-f]{12})\\+\]/g;

const REASONS = {
  unknown_secret: 'Docket does not know the value',
  other_file: 'Docket cannot prove that the value came from that file',
  tool_not_listed: 'Docket does not put values back through this tool',
  unreadable_write: 'Docket cannot tell exactly how the call would write it',
};

/**
 * A placeholder in a call. It is replaced by a unique mark, so that it can be traced through quoting and nested calls.
 */
interface MarkedPlaceholder {
  mark: string;
  placeholder: Finding;
  text: string;
  /** The text before the placeholder on its line, without spaces and quotes. */
  lineStart: string;
}

const lineStartOf = (text: string, at: number): string =>
  text.slice(text.lastIndexOf('\n', at) + 1, at).replace(/[\s"']/g, '');

/** Finds placeholders. A bare `[REDACTED]` counts too, because a model may shorten a placeholder to that. */
const placeholdersIn = (text: string): Finding[] =>
  Array.from(text.matchAll(/\[REDACTED\]/g), ({ 0: word, index }) => ({
    kind: 'unnamed',
    start: index,
    end: index + word.length,
  }))
    .concat(findPlaceholders(text))
    .sort((a, b) => a.start - b.start);

/**
 * Restores masked values in a reply. A secret is restored only into the file that it came from: either a tool call in
 * the request read it from that file alone, or `readFile` finds it there now.
 */
export class SecretRestorer {
  readonly #secrets: Map<string, HeldSecret[]>;
  readonly #policy: Omit<InterceptionPolicy, keyof PathPolicy>;
  readonly #readFile: FileReader | undefined;
  readonly #restoresPersonal: boolean;

  constructor(
    secrets: readonly HeldSecret[],
    policy: Omit<InterceptionPolicy, keyof PathPolicy>,
    readFile?: FileReader,
  ) {
    this.#secrets = groupBy(secrets, ({ placeholder }) => placeholder);
    this.#policy = policy;
    this.#readFile = readFile;
    this.#restoresPersonal = policy.settings.restorePersonal && secrets.some(({ kind }) => PERSONAL.has(kind));
  }

  /** Checks whether a streamed text ends in what may be the start of a placeholder, and so must wait for more. */
  isUnfinished(text: string): boolean {
    const tail = this.#restoresPersonal ? /\[[^[\]\s]*$/.exec(text.slice(-MAX_PLACEHOLDER_LENGTH))?.[0] : undefined;
    return tail !== undefined && ('[REDACTED:'.startsWith(tail) || tail.startsWith('[REDACTED:'));
  }

  /** Restores placeholders in a reply's text. Only personal data is restored there, never a credential. */
  inText(given: string): { text: string; outcomes: RestoreOutcome[] } {
    const outcomes: RestoreOutcome[] = [];
    const text = replaceRanges(given, this.#restoresPersonal ? findPlaceholders(given) : [], (placeholder) => {
      const value = this.#personalValue(placeholder);
      if (value !== undefined) outcomes.push({ placeholder, tool: null, left: null });
      return value ?? placeholderFor(placeholder);
    });
    return { text, outcomes };
  }

  /** Restores placeholders in a call's arguments. `json` may also be plain text, such as a patch or a script. */
  async inCall(tool: string, json: string): Promise<RestoredCall> {
    const isCutOff = /^\s*\{\s*"/.test(json) && tryParseJson(json) === undefined;
    if (!json.includes('REDACTED') || isCutOff) return { arguments: json, outcomes: [] };
    const marks: MarkedPlaceholder[] = [];
    const prefix = `docket${randomBytes(6).toString('hex')}`;
    const marked = mapStrings(json, (text) =>
      replaceRanges(text, placeholdersIn(text), (placeholder) => {
        const { start, end } = placeholder;
        marks.push({
          mark: `${prefix}n${marks.length}x`,
          placeholder,
          text: text.slice(start, end),
          lineStart: lineStartOf(text, start),
        });
        return marks.at(-1)?.mark ?? '';
      }),
    );
    const call = { name: tool, arguments: argumentsOf(marked) };
    const writes = await findWrites(
      call,
      marks.map(({ mark }) => mark),
      this.#policy.settings.restoreTools,
    );

    const outcomes: RestoreOutcome[] = [...marked.matchAll(ESCAPED_PLACEHOLDER)].map(([, kind = '', fingerprint]) => ({
      placeholder: { kind, fingerprint },
      tool,
      left: 'unreadable_write',
    }));
    const replacements = new Map<string, string>();
    for (const one of marks) {
      const { mark, placeholder, text } = one;
      const { encoded, ...outcome } = await this.#restore(one, writes.get(mark));
      replacements.set(mark, encoded ?? text);
      if (outcome.left !== undefined) outcomes.push({ ...outcome, left: outcome.left, placeholder, tool });
    }
    const left = outcomes.filter((outcome) => outcome.left);
    if (left.length > 0 && (await this.#isDangerous(call, left)))
      return { arguments: json, outcomes: left, stop: explanationOf(left) };
    const anyMark = new RegExp(`${prefix}n\\d+x`, 'g');
    const isChanged = outcomes.length > left.length;
    const restore = (text: string) => text.replace(anyMark, (mark) => replacements.get(mark) ?? mark);
    return { arguments: isChanged ? mapStrings(marked, restore) : json, outcomes };
  }

  /**
   * Decides what replaces one placeholder. The result is empty for a text that only looks like a placeholder and can
   * stay.
   */
  async #restore(
    { placeholder, text, lineStart }: MarkedPlaceholder,
    write: MarkDestination | undefined,
  ): Promise<Partial<Pick<RestoreOutcome, 'left' | 'secret'>> & { encoded?: string }> {
    const personal = this.#personalValue(placeholder);
    if (personal !== undefined) return { encoded: personal, left: null };
    // Docket's placeholders always have a fingerprint. Text without one is an example, unless the model shortened a
    // real placeholder.
    const isExample =
      !placeholder.fingerprint && ![...this.#secrets.values()].some(([held]) => held?.kind === placeholder.kind);
    if (write === 'comment' || (isExample && !(await this.#replacesSecret(write, lineStart)))) return {};
    if (write === undefined || write === 'tool_not_listed') return { left: write ?? 'unreadable_write' };

    const file = this.#policy.nameOf(write.path);
    const held = this.#secrets.get(text);
    let secret = held?.find(({ files }) => files.length === 1 && files[0] === file);
    if (!secret) {
      const content = (await this.#readFile?.(file)) ?? '';
      if (content.includes(text)) return {};
      const masker = new RequestMasker(this.#policy.redact);
      masker.text(content, '', { files: [file] });
      secret = masker.secrets.find((found) => found.placeholder === text);
    }
    if (!secret) return { left: held ? 'other_file' : 'unknown_secret' };
    const { value, inJson } = secret;
    const encoded = await write.encode(
      inJson !== undefined && /\.json\w?$/i.test(file) ? inJson : withoutGutter(value),
    );
    return encoded === undefined ? { left: 'unreadable_write' } : { encoded, secret, left: null };
  }

  /**
   * Checks whether a text such as `[REDACTED]` would be written where a file has a secret. If the file cannot be read,
   * any write to a file that is known to hold a secret counts.
   */
  async #replacesSecret(write: MarkDestination | undefined, lineStart: string): Promise<boolean> {
    if (typeof write !== 'object') return false;
    const file = this.#policy.nameOf(write.path);
    const content = await this.#readFile?.(file);
    if (content !== undefined)
      return this.#policy.redact(content).findings.some(({ start }) => {
        const name = lineStartOf(content, start);
        return name !== '' && lineStart.endsWith(name);
      });
    return [...this.#secrets.values()].flat().some(({ files }) => files.includes(file));
  }

  async #isDangerous(call: { name: string; arguments: unknown }, left: readonly RestoreOutcome[]): Promise<boolean> {
    const hasSecret = left.some(({ placeholder }) => !PERSONAL.has(placeholder.kind));
    const script = await readToolScript(call.name, call.arguments);
    if (script?.isComplete === false) return true;
    for (const { name, arguments: args } of script?.calls ?? [call])
      if (mayOverwrite(name, await effectsOfToolCall(name, args), hasSecret)) return true;
    return false;
  }

  #personalValue(placeholder: Finding): string | undefined {
    return this.#restoresPersonal && PERSONAL.has(placeholder.kind)
      ? this.#secrets.get(placeholderFor(placeholder))?.[0]?.value
      : undefined;
  }
}

/** Transforms every string in a JSON text, or the whole text if it is not JSON. */
function mapStrings(json: string, change: (text: string) => string): string {
  if (tryParseJson(json) === undefined) return change(json);
  return applySplices(
    json,
    stringsIn(parseSpans(json)).flatMap((node) => replaceString(node, change(node.text ?? ''))),
  );
}

function explanationOf([first]: readonly RestoreOutcome[]): string {
  return [
    `It could write a REDACTED placeholder in place of a secret, and ${REASONS[first?.left ?? 'unknown_secret']}.`,
    'Leave the secret where it is and edit around it: change only the lines that need it, with an edit, a patch or `sed` whose text holds no placeholder.',
    'If the value itself must be copied or changed, ask the user to do that.',
  ].join(' ');
}
