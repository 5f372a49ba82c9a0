import { anthropic } from './anthropic.ts';
import { bedrockAnthropic, bedrockConverse } from './bedrock.ts';
import { gemini } from './gemini.ts';
import { ollama, ollamaGenerate } from './ollama.ts';
import { openaiChat } from './openai-chat.ts';
import { openaiResponses } from './openai-responses.ts';
import type { ProviderProtocol, ProviderRoute } from './protocol.ts';

/**
 * The first protocol that recognises a path wins. Order matters: Ollama's `/api/embeddings` also matches OpenAI's
 * route.
 */
const PROTOCOLS = [
  ollama,
  ollamaGenerate,
  openaiChat,
  openaiResponses,
  anthropic,
  gemini,
  bedrockAnthropic,
  bedrockConverse,
];

const inAny = (setOf: (protocol: ProviderProtocol) => ReadonlySet<string> | undefined): ReadonlySet<string> =>
  new Set(PROTOCOLS.flatMap((protocol) => [...(setOf(protocol) ?? [])]));

/**
 * The protocol for unknown routes. A batch or a new route often holds messages in a known format, so each known
 * protocol is asked to classify its objects.
 */
const anyProtocol: ProviderProtocol = {
  ...openaiChat,
  name: 'unknown',
  history: '',
  roleOf: (object) =>
    [gemini, bedrockConverse, openaiResponses, openaiChat].map(({ roleOf }) => roleOf(object)).find(Boolean),
  signedFields: inAny((protocol) => (protocol.name.startsWith('ollama') ? undefined : protocol.signedFields)),
  userDataFields: inAny(({ userDataFields }) => userDataFields),
};

/** Finds a request's protocol from its path, which must have no query string. */
export function routeOf(path: string, body: Buffer = Buffer.alloc(0)): ProviderRoute {
  for (const protocol of PROTOCOLS) {
    const route = protocol.routeOf(path, body);
    if (route) return { protocol, ...route };
  }
  return { protocol: anyProtocol, kind: 'unknown' };
}

/** Picks the protocol whose error format the client is likely to understand, even on an unknown route. */
export function protocolForErrors(path: string, hasAnthropicHeader: boolean): ProviderProtocol {
  if (/\/model\/.+\/[a-z-]+$/.test(path)) return bedrockConverse;
  const { protocol, kind } = routeOf(path);
  if (kind !== 'unknown') return protocol;
  if (hasAnthropicHeader || path.includes('/v1/messages')) return anthropic;
  return /^\/api\/\w+$/.test(path) ? ollama : /:\w+$|^\/v1beta/.test(path) ? gemini : protocol;
}
