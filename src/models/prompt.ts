import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  LanguageModelV3Prompt,
  SharedV3ProviderOptions,
} from '@ai-sdk/provider';
import { DocketError, isRecord, tryParseJson } from '../base/index.ts';
import { formatOf, type Packet, type Part, textOf } from '../context/index.ts';

export interface Prompt {
  prompt: LanguageModelV3Prompt;
  tools: LanguageModelV3FunctionTool[];
}

type Turn = Exclude<LanguageModelV3Message, { role: 'system' }>;

/**
 * Turns a packet into provider messages without adding any text. Retrieved content goes into the last user message with
 * the task, so that the earlier turns stay byte-identical for prompt caches.
 */
export function promptOf({ parts: all, task }: Packet, modelName: string): Prompt {
  const parts = all.flatMap((part) => partFor(modelName, part));
  const decoded = (part: Part): Part => ({ ...part, body: formatOf(task).decode(part.body) });
  const inSection = (name: string) => parts.filter(({ section, role }) => section === name && role !== 'system');
  const system = parts.filter(({ role, section }) => role === 'system' && section !== 'tools');
  const context = parts.filter(({ role, section }) => role !== 'system' && section !== 'recent' && section !== 'steps');
  const recent = inSection('recent');
  // Providers require the first turn to be the user's, so any turns before it are quoted in a user message.
  const firstUser = recent.findIndex(({ role }) => role === 'user');
  const quoted = firstUser < 0 ? recent : recent.slice(0, firstUser);
  const isTaskOnly = context.length === 1 && context[0]?.kind === 'task';
  const turns = [
    ...userTurn(textOf(quoted)),
    // The next request starts with the same history, so Anthropic is asked to cache it. Other providers cache by
    // default.
    ...recent
      .slice(quoted.length)
      .map(decoded)
      .map(turnOf)
      .map((turn, at, all) => (at === all.length - 1 ? withCacheMark(turn) : turn)),
    ...userTurn(isTaskOnly ? (context.map(decoded)[0]?.body ?? '') : textOf(context)),
    ...inSection('steps').map(decoded).map(turnOf),
  ];
  const content = system
    .map((part) => (part.kind === 'instructions' ? `${decoded(part).body}\n\n` : textOf([part])))
    .join('')
    .trimEnd();
  return {
    prompt: [...(content ? [{ role: 'system' as const, content }] : []), ...mergeTurns(turns)],
    tools: parts
      .filter(({ section }) => section === 'tools')
      .map(decoded)
      .map(toolOf),
  };
}

/** Drops another model's reasoning and signatures from a part, because this model's provider may reject them. */
function partFor(modelName: string, part: Part): Part[] {
  if (!part.replay || part.replay.model === modelName) return [part];
  return part.kind === 'reasoning' ? [] : [{ ...part, replay: undefined }];
}

/**
 * Restores a part's provider metadata. The OpenAI-compatible provider returns Gemini's signature under its own name,
 * but reads it back only under `google`.
 */
function providerOptionsOf({ replay, tool }: Part): { providerOptions?: SharedV3ProviderOptions } {
  if (!replay?.metadata) return {};
  const options: SharedV3ProviderOptions = JSON.parse(replay.metadata);
  const thoughtSignature = tool && Object.values(options).find((fields) => fields.thoughtSignature)?.thoughtSignature;
  return { providerOptions: { ...(thoughtSignature ? { google: { thoughtSignature } } : {}), ...options } };
}

function withCacheMark(turn: Turn): Turn {
  const marked = turn.content.map((part) => ({
    ...part,
    providerOptions: {
      ...part.providerOptions,
      anthropic: { ...part.providerOptions?.anthropic, cacheControl: { type: 'ephemeral' } },
    },
  }));
  return { ...turn, content: marked } as Turn;
}

const userTurn = (text: string): Turn[] =>
  text ? [{ role: 'user', content: [{ type: 'text', text: text.trimEnd() }] }] : [];

function turnOf(part: Part): Turn {
  const { role, kind, body, tool, replay } = part;
  const options = providerOptionsOf(part);
  if (replay && kind === 'reasoning') {
    // Only a provider of specification v4 writes custom content, and only that provider gets it back.
    const content = replay.customKind ? { type: 'custom', kind: replay.customKind } : { type: 'reasoning', text: body };
    return { role: 'assistant', content: [{ ...content, ...options }] } as Turn;
  }
  if (!tool) return { role: role === 'assistant' ? role : 'user', content: [{ type: 'text', text: body, ...options }] };
  const call = { toolCallId: tool.id, toolName: tool.name, ...options };
  if (role === 'tool')
    return { role, content: [{ type: 'tool-result', ...call, output: { type: 'text', value: body } }] };
  // Providers accept only a JSON object, so truncated or malformed arguments are wrapped in one.
  const input = tryParseJson(body);
  return {
    role: 'assistant',
    content: [{ type: 'tool-call', ...call, input: isRecord(input) ? input : { arguments: body } }],
  };
}

/** Merges consecutive turns of the same role, because many chat templates require roles to alternate. */
function mergeTurns(turns: readonly Turn[]): Turn[] {
  const result: Turn[] = [];
  for (const turn of turns) {
    const last = result.at(-1);
    const [end, [next]] = [last?.content.at(-1), turn.content];
    if (last?.role !== turn.role) result.push(turn);
    else if (end?.type === 'text' && next?.type === 'text') end.text += `\n\n${next.text}`;
    else (last.content as unknown[]).push(next);
  }
  return result;
}

function toolOf({ body }: Part): LanguageModelV3FunctionTool {
  const tool = tryParseJson(body);
  if (!isRecord(tool) || !isRecord(tool.inputSchema)) {
    throw new DocketError('invalid_packet', "Masking a secret broke a tool's schema", {
      hint: 'Take the secret out of the schema.',
    });
  }
  return {
    type: 'function',
    name: String(tool.name),
    description: String(tool.description),
    inputSchema: tool.inputSchema,
  };
}
