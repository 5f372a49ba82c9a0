import { context, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import { generateText, wrapLanguageModel } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { expect, it, onTestFinished } from 'vitest';
import { docketMiddleware } from '../src/surfaces/ai-sdk/index.ts';
import { password } from './support/credentials.ts';
import { cliIn, setUp } from './support/docket.ts';
import { loopback } from './support/loopback.ts';
import { remember } from './support/memory.ts';
import { scriptedModel } from './support/model.ts';
import { folderWith } from './support/scratch.ts';
import { clientOf, serving, startCommand } from './support/server.ts';

const MARKER = 'walrus';
const [TRACE, PARENT] = ['6162636465666768696a6b6c6d6e6f70', '7172737475767778'];
const traceparent = `00-${TRACE}-${PARENT}-01`;

/** Sets up OpenTelemetry as a host program does. */
function hostTracing() {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter })] }));
  context.setGlobalContextManager(new AsyncLocalStorageContextManager());
  onTestFinished(() => {
    trace.disable();
    context.disable();
  });
  const spans = () => exporter.getFinishedSpans();
  const named = (name) => spans().find((span) => span.name === name);
  const parentOf = (name) =>
    spans().find((span) => span.spanContext().spanId === named(name).parentSpanContext?.spanId)?.name;
  const inHostSpan = (work) =>
    trace.getTracer('host').startActiveSpan('host', (span) => work().finally(() => span.end()));
  return { spans, named, parentOf, inHostSpan };
}

it("puts packets, retrieval, memory, calls and tools into the host's trace, with the packet's id and no content", async () => {
  const { spans, named, parentOf, inHostSpan } = hostTracing();
  const model = await scriptedModel([{ calls: [['search_memory', { query: MARKER }]] }, `A ${MARKER}.`]);
  const { owner } = await setUp({ config: model.config });
  await inHostSpan(async () => {
    await remember(owner, `The ${MARKER} likes tea`);
    await owner.runner.chat(`What does the ${MARKER} like?`);
  });
  const first = (await owner.context.list()).items.at(-1);
  const children = [
    'upsert_memory',
    'invoke_workflow chat',
    'build_packet',
    'search_memory',
    'retrieval sessions',
    'chat scripted',
    'execute_tool search_memory',
  ];
  expect(children.map(parentOf)).toEqual([
    'host',
    'host',
    'invoke_workflow chat',
    'build_packet',
    'build_packet',
    'invoke_workflow chat',
    'invoke_workflow chat',
  ]);
  expect(children.slice(2).map((name) => named(name).attributes['docket.packet.id'])).toEqual(Array(5).fill(first.id));
  expect(named('chat scripted').attributes).toMatchObject({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'openai',
    'gen_ai.request.model': 'scripted',
    'gen_ai.usage.input_tokens': 11,
    'gen_ai.usage.output_tokens': 7,
    'server.address': '127.0.0.1',
  });
  expect(new Set(spans().map((span) => span.spanContext().traceId)).size).toBe(1);
  expect(
    JSON.stringify(spans().map(({ name, attributes, events, status }) => [name, attributes, events, status])),
  ).not.toContain(MARKER);
});

it("records a failure's type but not its message, and ends the spans of a packet that fails", async () => {
  const { named } = hostTracing();
  const { owner } = await setUp({ config: (await scriptedModel([{ status: 400, text: MARKER }])).config });
  await expect(owner.context.build({ summary: 'Some tea, please', maxTokens: 1 })).rejects.toThrow();
  expect([named('build_packet').attributes['error.type'], named('search_memory').ended]).toEqual(['over_budget', true]);
  await expect(owner.runner.ask('Hi')).rejects.toThrow(MARKER);
  expect([named('chat scripted').attributes['error.type'], named('chat scripted').status]).toEqual([
    'model_error',
    { code: 2 },
  ]);
});

it('traces the middleware, and the gateway under the trace in its traceparent header', async () => {
  const { named, parentOf, inHostSpan } = hostTracing();
  const { agent, keyFor, url } = await serving({ config: (await scriptedModel(['Hello'])).config });
  const usage = { inputTokens: { total: 9, cacheRead: 6 }, outputTokens: { total: 2 } };
  const doGenerate = {
    content: [{ type: 'text', text: 'Hi' }],
    finishReason: { unified: 'stop' },
    usage,
    warnings: [],
  };
  const model = new MockLanguageModelV3({ provider: 'google.generative-ai', modelId: 'mock', doGenerate });
  await inHostSpan(() =>
    generateText({ model: wrapLanguageModel({ model, middleware: docketMiddleware(agent) }), prompt: 'Hi' }),
  );
  expect(parentOf('chat mock')).toBe('host');
  expect(named('chat mock').attributes).toMatchObject({
    'gen_ai.provider.name': 'gcp.gemini',
    'gen_ai.usage.cache_read.input_tokens': 6,
  });

  const http = clientOf(url, undefined, { 'docket-key': await keyFor('agent'), traceparent });
  const { headers } = await http('POST /gateway/scripted/v1/chat/completions', {
    model: 'm',
    stream: true,
    messages: [{ role: 'user', content: 'Hi' }],
  });
  await expect.poll(() => parentOf('chat m')).toBe('POST /gateway/:model/*');
  expect(named('POST /gateway/:model/*').parentSpanContext).toMatchObject({ traceId: TRACE, spanId: PARENT });
  expect(named('chat m').attributes).toMatchObject({
    'docket.packet.id': headers.get('docket-packet'),
    'gen_ai.usage.output_tokens': 7,
  });
});

it('sends spans from the built server to the collector in config, and never to one in the environment', async () => {
  const collector = await loopback((_, response) => response.end());
  const [home, token] = [folderWith({}), password('collector')];
  const env = {
    DOCKET_HOME: home,
    TOKEN: token,
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_HEADERS: 'stray=1',
  };
  await cliIn(home, home).json(['context', 'Tea'], { env });
  expect(collector.requests).toEqual([]);

  const config = { tracing: { endpoint: collector.url, headersEnv: { 'x-token': 'TOKEN' } } };
  const traced = folderWith({ 'config.yaml': JSON.stringify(config) });
  const { key } = await cliIn(traced, traced).json(['keys', 'create', '--role', 'owner']);
  const { url, child, exited } = await startCommand(['serve'], { cwd: traced, env: { ...env, DOCKET_HOME: traced } });
  const { body: packet } = await clientOf(url, key)('POST /v1/packets', { summary: MARKER }, { traceparent });
  child.kill();
  await exited;
  expect(collector.requests[0]).toMatchObject({ path: '/v1/traces', headers: { 'x-token': token } });
  expect(collector.requests[0].headers).not.toHaveProperty('stray');
  const sent = collector.requests.map(({ body }) => body).join('');
  // The ids are made of letters, so that they can be found in the protobuf as text.
  for (const text of [
    'POST /v1/packets',
    'build_packet',
    packet.id,
    Buffer.from(TRACE, 'hex'),
    Buffer.from(PARENT, 'hex'),
  ])
    expect(sent).toContain(String(text));
  expect(sent).not.toContain(MARKER);
});

it('warns when the collector fails, and still completes the command', async () => {
  const collector = await loopback((_, response) => response.writeHead(500).end());
  const home = folderWith({ 'config.yaml': JSON.stringify({ tracing: { endpoint: collector.url } }) });
  expect(await cliIn(home, home)(['context', 'Tea'])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/cannot send spans.*it answered 500/),
  });
});
