import { anthropic } from './anthropic.ts';
import { bedrockAnthropic, bedrockConverse } from './bedrock.ts';
import { gemini } from './gemini.ts';
import { ollama, ollamaGenerate } from './ollama.ts';
import { openaiChat } from './openai-chat.ts';
import { openaiResponses } from './openai-responses.ts';
import type { Protocol, Route } from './protocol.ts';

/** The first protocol that knows a path gets it. Ollama's `/api/embeddings` would also pass for OpenAI's. */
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

const inAny = (setOf: (protocol: Protocol) => ReadonlySet<string> | undefined): ReadonlySet<string> =>
  new Set(PROTOCOLS.flatMap((protocol) => [...(setOf(protocol) ?? [])]));

/** A batch or a new route often holds the messages of a known protocol, so each of them gets a look at its objects. */
const anyProtocol: Protocol = {
  ...openaiChat,
  name: 'unknown',
  history: '',
  roleOf: (object) =>
    [gemini, bedrockConverse, openaiResponses, openaiChat].map(({ roleOf }) => roleOf(object)).find(Boolean),
  sealedFields: inAny((protocol) => (protocol.name.startsWith('ollama') ? undefined : protocol.sealedFields)),
  freeFields: inAny(({ freeFields }) => freeFields),
};

/** Tells the protocol of a request by its path, which must have no query. */
export function routeOf(path: string, body: Buffer = Buffer.alloc(0)): Route {
  for (const protocol of PROTOCOLS) {
    const route = protocol.routeOf(path, body);
    if (route) return { protocol, ...route };
  }
  return { protocol: anyProtocol, kind: 'unknown' };
}

/** The protocol whose errors a client can read, also on a route that Docket does not know. */
export function protocolForErrors(path: string, hasAnthropicHeader: boolean): Protocol {
  if (/\/model\/.+\/[a-z-]+$/.test(path)) return bedrockConverse;
  const { protocol, kind } = routeOf(path);
  if (kind !== 'unknown') return protocol;
  if (hasAnthropicHeader || path.includes('/v1/messages')) return anthropic;
  return /^\/api\/\w+$/.test(path) ? ollama : /:\w+$|^\/v1beta/.test(path) ? gemini : protocol;
}
