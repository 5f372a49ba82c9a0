import { applySplices, decodeText, isTextType, replaceString, type Splice } from '../../base/index.ts';
import type { InspectedCall } from '../inspect-call.ts';
import type { InterceptionPolicy } from '../policy.ts';
import type { HeldSecret, KnownSecrets } from '../secrets/known-secrets.ts';
import { RequestMasker, type TextOrigin } from '../secrets/request-masker.ts';
import { type Withheld, withholdingNoticeOf, withoutRestrictedParts } from '../withholding.ts';
import type { RequestField, ToolOutput } from './fields.ts';

/** What masking one piece needs to know about the rest of the request. */
export interface MaskingContext {
  /** The secrets in the pieces before this one. */
  secrets: KnownSecrets;
  /** The call that belongs to each call and each result in the piece, in order. */
  calls: readonly (InspectedCall | undefined)[];
  /** Whether the provider stores earlier turns, so that a result may answer a call that Docket cannot see. */
  isContinued: boolean;
  /** Returns the secrets that this process has restored into a file. */
  restoredInto(file: string): readonly HeldSecret[];
}

/** These fields have names like credentials but hold none. */
const NOT_CREDENTIALS = new Set(['prompt_cache_key', 'promptCacheKey']);

/**
 * Applies policy to the fields of one piece of a request: masks secrets, and withholds the content of restricted files.
 */
export class FieldMasker {
  readonly withheld: Withheld[] = [];
  /** How many parts could not be read or must not be changed, and how many of those are binary files. */
  unscanned = 0;
  binaries = 0;
  readonly #policy: InterceptionPolicy;
  readonly #context: MaskingContext;
  readonly #masker: RequestMasker;
  #callsTaken = 0;
  #lastResultOf: InspectedCall | undefined;

  constructor(policy: InterceptionPolicy, context: MaskingContext) {
    this.#policy = policy;
    this.#context = context;
    this.#masker = new RequestMasker(policy.redact, context.secrets);
  }

  get secrets(): HeldSecret[] {
    return this.#masker.secrets;
  }

  /** Returns the edits to make to the JSON. `resultOf` is the call whose output these fields are. */
  mask(
    fields: readonly RequestField[],
    resultOf?: Pick<InspectedCall, 'isSearch' | 'folder' | 'reads' | 'writes'>,
  ): Splice[] {
    const origin = resultOf && this.#originOf(resultOf);
    const text = (given: string, name = '') =>
      this.#masker.text(this.#withoutRestricted(given, resultOf), name, origin);
    return fields.flatMap((field): Splice[] => {
      switch (field.kind) {
        case 'key':
          return replaceString(field.node, this.#masker.text(field.node.text));
        case 'text':
          return replaceString(field.node, text(field.node.text, NOT_CREDENTIALS.has(field.name) ? '' : field.name));
        case 'file':
          return this.#file(field, text);
        case 'call':
          return this.#call(field);
        case 'result':
          this.#lastResultOf = this.#context.calls[this.#callsTaken++];
          return [...field.outputs.flatMap((output) => this.#output(output)), ...this.mask(field.fields)];
        case 'attachment':
          return this.#lastResultOf ? this.#output(field) : this.mask(field.fields);
        case 'request': {
          const splices = this.mask(field.fields);
          return splices.length === 0 ? [] : replaceString(field.node, base64Of(applySplices(field.json, splices)));
        }
        default:
          return this.#countUnscanned(field.kind === 'binary');
      }
    });
  }

  #countUnscanned(isBinary: boolean): [] {
    this.unscanned++;
    if (isBinary) this.binaries++;
    return [];
  }

  #originOf({ reads, writes }: Pick<InspectedCall, 'reads' | 'writes'>): TextOrigin {
    return { files: [...new Set([...reads, ...writes].map(this.#policy.nameOf))] };
  }

  #withoutRestricted(output: string, call: Pick<InspectedCall, 'isSearch' | 'folder' | 'reads'> | undefined): string {
    if (!call) return output;
    const { text, withheld } = withoutRestrictedParts(output, call, this.#policy.restrictionOf);
    for (const part of withheld) this.withheld.push(part);
    return text;
  }

  #output({ node, fields, replacement }: ToolOutput): Splice[] {
    // If the provider stores the history, the result's call may be missing from the request. It is then treated as a
    // search, which it may have been.
    const call = this.#lastResultOf ?? { isSearch: this.#context.isContinued, reads: [], writes: [] };
    const withheld = this.#lastResultOf?.withheld;
    if (!withheld) return this.mask(fields, call);
    if (this.withheld.at(-1) !== withheld) this.withheld.push(withheld);
    return [
      {
        start: node.start,
        end: node.end,
        text: JSON.stringify(replacement(this.#masker.text(withholdingNoticeOf(withheld)))),
      },
    ];
  }

  /** Masks a call's arguments. A client resends a call as it received it, including any secret that Docket restored. */
  #call({ node }: Extract<RequestField, { kind: 'call' }>): Splice[] {
    const { calls, secrets, restoredInto } = this.#context;
    const { reads = [], writes = [] } = calls[this.#callsTaken++] ?? {};
    if (!node) return [];
    const targets = writes.map(this.#policy.nameOf);
    const candidates = targets.length === 0 ? [] : [...secrets.fromFiles(targets), ...targets.flatMap(restoredInto)];
    const restored = [...new Map(candidates.map((secret) => [secret.value, secret])).values()];
    const origin = { ...this.#originOf({ reads, writes }), restored, paths: writes };
    return node.text === undefined
      ? this.#masker.everyString(node, '', origin)
      : replaceString(node, this.#masker.json(node.text, origin));
  }

  /** Decodes and masks a text file in base64. Any other file is counted as unscanned. */
  #file(
    { node, prefix, base64, mediaType }: Extract<RequestField, { kind: 'file' }>,
    mask: (text: string) => string,
  ): Splice[] {
    const text = mediaType === '' || isTextType(mediaType) ? decodeText(Buffer.from(base64, 'base64')) : undefined;
    if (text === undefined || text.startsWith('%PDF')) return this.#countUnscanned(true);
    const masked = mask(text);
    return masked === text ? [] : replaceString(node, prefix + base64Of(masked));
  }
}

const base64Of = (text: string): string => Buffer.from(text).toString('base64');
