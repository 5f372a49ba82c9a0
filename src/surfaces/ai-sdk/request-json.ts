import { isRecord, isTextType } from '../../base/index.ts';

type Fields = Record<string, unknown>;

/** The options of a call that hold text for the model, in the AI SDK's specifications 3 and 4. */
export interface SdkCallOptions {
  prompt: Fields[];
  providerOptions?: Record<string, Fields>;
  abortSignal?: AbortSignal;
  [setting: string]: unknown;
}

/**
 * The provider options that a model reads. The others are settings or credentials, which the provider needs unchanged.
 */
const PROMPTING_OPTIONS = ['instructions', 'prediction', 'suffix'];
/** The types of the parts that hold or name a file, in a message or in a tool's result. */
const FILE_TYPES = /^(file|media|(file|image)-(data|url|id|reference))$/;

/** Converts a call's options to the JSON of the `aiSdk` protocol, and back. */
export class RequestJson {
  readonly body: Buffer;
  readonly #options: SdkCallOptions;
  readonly #files: Fields[] = [];

  constructor(options: SdkCallOptions) {
    const { prompt, tools, responseFormat, stopSequences, providerOptions = {} } = options;
    const prompting = Object.entries(providerOptions).flatMap(([provider, own]) => {
      const entries = Object.entries(own ?? {}).filter(([name]) => PROMPTING_OPTIONS.includes(name));
      return entries.length > 0 ? [[provider, Object.fromEntries(entries)]] : [];
    });
    const json = {
      tools,
      responseFormat,
      stopSequences,
      options: prompting.length > 0 ? Object.fromEntries(prompting) : undefined,
      prompt: mapParts(prompt, (part) => (FILE_TYPES.test(String(part.type)) ? this.#attachmentOf(part) : part)),
    };
    this.#options = options;
    this.body = Buffer.from(JSON.stringify(json));
  }

  /** Converts a JSON body back to call options. */
  optionsOf(body: Buffer | undefined): SdkCallOptions {
    if (body === undefined || body === this.body) return this.#options;
    const { prompt, options = {}, ...settings } = JSON.parse(body.toString());
    const { providerOptions: own } = this.#options;
    const merged = Object.entries(own ?? {}).map(([provider, given]) => [provider, { ...given, ...options[provider] }]);
    return {
      ...this.#options,
      ...settings,
      ...(own && { providerOptions: Object.fromEntries(merged) }),
      prompt: mapParts(prompt, (part) => (part.type === 'attachment' ? this.#fileOf(part) : part)),
    };
  }

  /**
   * Converts a file part. Only a text file's content goes into the JSON. Other files stay in `#files` and are looked up
   * by index.
   */
  #attachmentOf(file: Fields): Fields {
    const { mediaType, filename } = file;
    const attachment = { type: 'attachment', index: this.#files.push(file) - 1, mediaType, filename };
    const { data, text } = contentOf(file);
    if (typeof text === 'string') return { ...attachment, text };
    // A bare `text` becomes `text/plain`, because version 4 of the specification allows a media type without a subtype.
    const type = mediaType === 'text' ? 'text/plain' : String(mediaType);
    const base64 = data instanceof Uint8Array && isTextType(type) ? Buffer.from(data).toString('base64') : data;
    return typeof base64 === 'string' && isTextType(type) ? { ...attachment, mediaType: type, base64 } : attachment;
  }

  #fileOf({ index, filename, text, base64 }: Fields): Fields {
    const file = { ...this.#files[Number(index)], ...(filename !== undefined && { filename }) };
    if (text === undefined && typeof base64 !== 'string') return file;
    const content = contentOf(file);
    const data = content.data instanceof Uint8Array ? Buffer.from(String(base64), 'base64') : base64;
    return { ...file, data: content === file ? data : { ...content, ...(text === undefined ? { data } : { text }) } };
  }
}

/**
 * Returns the object with a file's data: the part itself in version 3, and a nested object with a `type` in version 4.
 */
const contentOf = (file: Fields): Fields => (isRecord(file.data) && 'type' in file.data ? file.data : file);

/** Transforms each part of each message, and each part of a tool's result. */
function mapParts(prompt: readonly Fields[], change: (part: Fields) => Fields): Fields[] {
  const inPart = (part: Fields): Fields => {
    const { output } = part;
    const hasParts = part.type === 'tool-result' && isRecord(output) && output.type === 'content';
    return hasParts ? { ...part, output: { ...output, value: (output.value as Fields[]).map(change) } } : change(part);
  };
  return prompt.map((message) =>
    Array.isArray(message.content) ? { ...message, content: message.content.map(inPart) } : message,
  );
}
