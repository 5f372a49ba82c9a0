import type {
  LanguageModelV3CallOptions,
  LanguageModelV3FilePart,
  LanguageModelV3Message,
  LanguageModelV3ToolResultOutput,
  SharedV3ProviderOptions,
} from '@ai-sdk/provider';
import { decodeText, isTextType } from '../../base/index.ts';
import type { Said, Screen } from '../../models/index.ts';

type ContentPart = Exclude<LanguageModelV3Message['content'], string>[number];

const maskValue = <Value>(screen: Screen, value: Value): Value =>
  value === undefined ? value : JSON.parse(screen.json(JSON.stringify(value)));

export function maskParams(screen: Screen, params: LanguageModelV3CallOptions): LanguageModelV3CallOptions {
  const { prompt, tools, responseFormat, stopSequences, providerOptions } = params;
  // First, so that no secret of a later turn changes them.
  const settings = maskValue(screen, { tools, responseFormat, stopSequences });
  const options = providerOptions && { providerOptions: maskOptions(screen, providerOptions) };
  const masked = prompt.map((message) => {
    const content =
      typeof message.content === 'string'
        ? screen.text(message.content)
        : message.content.map((part) => maskPart(screen, part));
    return { ...message, content } as LanguageModelV3Message;
  });
  return { ...params, ...settings, prompt: masked, ...options };
}

/** The options that a model reads. Others are settings, or credentials that the provider needs as they are. */
const PROMPTING_OPTIONS = new Set(['instructions', 'prediction', 'suffix']);

const maskOptions = (screen: Screen, options: SharedV3ProviderOptions): SharedV3ProviderOptions =>
  Object.fromEntries(
    Object.entries(options).map(([provider, own]) => {
      const prompting = Object.entries(own).filter(([name]) => PROMPTING_OPTIONS.has(name));
      return [provider, { ...own, ...maskValue(screen, Object.fromEntries(prompting)) }];
    }),
  );

function maskPart(screen: Screen, part: ContentPart): ContentPart {
  switch (part.type) {
    case 'text':
      return { ...part, text: screen.text(part.text) };
    case 'tool-call':
      return { ...part, input: maskValue(screen, part.input) };
    case 'tool-result':
      return { ...part, output: maskOutput(screen, part.output) };
    case 'file':
      return maskFile(screen, part);
    case 'reasoning':
      // It is signed, and the provider refuses it once a byte differs.
      screen.unscanned++;
      return part;
    default:
      return maskValue(screen, part);
  }
}

function maskOutput(screen: Screen, output: LanguageModelV3ToolResultOutput): LanguageModelV3ToolResultOutput {
  if (output.type !== 'content') return maskValue(screen, output);
  const value = output.value.map((part) => {
    if (part.type === 'text') return { ...part, text: screen.text(part.text) };
    if (part.type === 'file-data') return maskFile(screen, part);
    screen.unscanned++;
    return part;
  });
  return { ...output, value };
}

function maskFile<File extends Pick<LanguageModelV3FilePart, 'data' | 'mediaType' | 'filename'>>(
  screen: Screen,
  file: File,
): File {
  const { data, mediaType, filename } = file;
  const isReadable = !(data instanceof URL) && isTextType(mediaType);
  const text = isReadable
    ? decodeText(typeof data === 'string' ? Buffer.from(data, 'base64') : Buffer.from(data))
    : undefined;
  if (text === undefined) screen.unscanned++;
  const masked = text && screen.text(text);
  const bytes = masked && masked !== text ? Buffer.from(masked) : undefined;
  return {
    ...file,
    ...(filename && { filename: screen.text(filename) }),
    ...(bytes && { data: typeof data === 'string' ? bytes.toString('base64') : bytes }),
  };
}

/** A masked message as a session holds it. Each tool result is a message of its own there. */
export function saidIn({ role, content }: LanguageModelV3Message): Said[] {
  if (typeof content === 'string') return [{ role, content }];
  const parts: ContentPart[] = content;
  const text = parts
    .flatMap((part) => (part.type === 'text' ? part.text : part.type === 'file' ? `[${part.mediaType}]` : []))
    .join('\n\n');
  const toolCalls = parts.flatMap((part) =>
    part.type === 'tool-call'
      ? { id: part.toolCallId, name: part.toolName, arguments: JSON.stringify(part.input ?? {}) }
      : [],
  );
  const results = parts.flatMap((part): Said[] =>
    part.type === 'tool-result'
      ? [{ role: 'tool', name: part.toolName, toolCallId: part.toolCallId, content: outputText(part.output) }]
      : [],
  );
  return role === 'tool' ? results : [{ role, content: text, toolCalls }, ...results];
}

function outputText(output: LanguageModelV3ToolResultOutput): string {
  if (output.type === 'content')
    return output.value.map((part) => (part.type === 'text' ? part.text : `[${part.type}]`)).join('\n\n');
  if (output.type === 'execution-denied') return output.reason ?? 'The call was denied.';
  return typeof output.value === 'string' ? output.value : JSON.stringify(output.value);
}
