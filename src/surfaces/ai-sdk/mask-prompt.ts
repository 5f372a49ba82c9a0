import type {
  LanguageModelV3CallOptions,
  LanguageModelV3FilePart,
  LanguageModelV3Message,
  LanguageModelV3ToolResultOutput,
} from '@ai-sdk/provider';
import { decodeText } from '../../base/index.ts';
import type { Said, Screen } from '../../models/index.ts';

type ContentPart = Exclude<LanguageModelV3Message['content'], string>[number];

const maskValue = <Value>(screen: Screen, value: Value): Value =>
  value === undefined ? value : JSON.parse(screen.json(JSON.stringify(value)));

export function maskParams(screen: Screen, params: LanguageModelV3CallOptions): LanguageModelV3CallOptions {
  const { prompt, tools, responseFormat, stopSequences } = params;
  const masked = prompt.map((message) => {
    const content =
      typeof message.content === 'string'
        ? screen.text(message.content)
        : message.content.map((part) => maskPart(screen, part));
    return { ...message, content } as LanguageModelV3Message;
  });
  return { ...params, ...maskValue(screen, { tools, responseFormat, stopSequences }), prompt: masked };
}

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
  screen.unscanned += output.value.filter(({ type }) => type !== 'text').length;
  return {
    ...output,
    value: output.value.map((part) => (part.type === 'text' ? { ...part, text: screen.text(part.text) } : part)),
  };
}

function maskFile(screen: Screen, part: LanguageModelV3FilePart): LanguageModelV3FilePart {
  const { data, mediaType } = part;
  const isReadable = !(data instanceof URL) && /^text\/|[/+](json|xml|yaml)$/.test(mediaType);
  const text = isReadable
    ? decodeText(typeof data === 'string' ? Buffer.from(data, 'base64') : Buffer.from(data))
    : undefined;
  if (text === undefined) screen.unscanned++;
  const masked = text && screen.text(text);
  return masked && masked !== text ? { ...part, data: Buffer.from(masked) } : part;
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
