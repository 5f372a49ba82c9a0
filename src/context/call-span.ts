import { genAiSpan, PACKET_ID, startSpan, type TraceSpan } from '../base/index.ts';
import type { CallOutcome, OpenCall } from './calls.ts';
import type { Destination } from './spending/meter.ts';

/**
 * Maps Docket's names for wire formats, and the AI SDK's provider names, to the names of OpenTelemetry's GenAI
 * conventions.
 */
const PROVIDERS: [start: RegExp, name: string][] = [
  [/^(amazon-)?bedrock/, 'aws.bedrock'],
  [/^google\.vertex/, 'gcp.vertex_ai'],
  [/^(gemini|google)/, 'gcp.gemini'],
  [/^azure/, 'azure.ai.openai'],
];

const providerNameOf = (api: string): string =>
  PROVIDERS.find(([start]) => start.test(api))?.[1] ?? api.replace(/[.-].*/, '');

/** Starts the span of a model call. `api` is the wire format, or the provider of a model object. */
export function startCallSpan(call: OpenCall, to: Destination, api: string, sessionId: string | null): TraceSpan {
  const { model } = call.meter.account;
  const [, address, port] = to.host === api ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(to.host) ?? []);
  const start = genAiSpan(to.generates === false ? 'request' : 'chat', model, {
    'gen_ai.provider.name': providerNameOf(api),
    'gen_ai.request.model': model,
    'gen_ai.conversation.id': sessionId ?? undefined,
    'server.address': address,
    'server.port': port ? Number(port) : undefined,
    'docket.profile': call.profile,
    'docket.call.id': call.id,
    [PACKET_ID]: call.packet_id,
  });
  return startSpan({ ...start, kind: 'CLIENT' });
}

export function endCallSpan(span: TraceSpan, { status, usage }: Pick<CallOutcome, 'status' | 'usage'>): void {
  span.set({
    'gen_ai.usage.input_tokens': usage.inputTokens ?? undefined,
    'gen_ai.usage.output_tokens': usage.outputTokens ?? undefined,
    'gen_ai.usage.cache_read.input_tokens': usage.cachedTokens,
    'gen_ai.usage.cache_creation.input_tokens': usage.cacheWriteTokens,
    'gen_ai.usage.reasoning.output_tokens': usage.reasoningTokens,
  });
  if (status !== 'answered') span.fail(status === 'failed' ? 'model_error' : status);
  span.end();
}
