import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, streamText, wrapLanguageModel } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import * as ai7 from 'ai7';
import { MockLanguageModelV4 } from 'ai7/test';
import { describe, expect, it } from 'vitest';
import { docketMiddleware, docketTools } from '../src/surfaces/ai-sdk/index.ts';
import { githubToken, password } from './support/credentials.ts';
import { bytesUnder, runNode, setUp } from './support/docket.ts';
import { remember } from './support/memory.ts';
import { lastOf, scriptedModel } from './support/model.ts';
import { folderWith } from './support/scratch.ts';

const PROVIDERS = {
  openai: (settings) => createOpenAICompatible({ ...settings, name: 'scripted' }),
  anthropic: createAnthropic,
};
const CALLS = {
  generateText: async (options) => (await generateText(options)).text,
  streamText: async (options) => streamText({ ...options, onError() {} }).text,
};

async function wrapped(script, options, { api = 'openai', config } = {}) {
  const server = await scriptedModel(script);
  const parts = await setUp({ config });
  const inner = PROVIDERS[api]({ baseURL: server.model.baseUrl, apiKey: password('key') })('scripted');
  return {
    ...parts,
    server,
    common: {
      model: wrapLanguageModel({ model: inner, middleware: docketMiddleware(parts.owner, options) }),
      maxRetries: 0,
      maxOutputTokens: 100,
    },
  };
}

describe.each(Object.keys(CALLS))('%s through the middleware', (name) => {
  it.each(Object.keys(PROVIDERS))('gets memory, redaction, tools and the ledger, with %s', async (api) => {
    const { owner, server, common, home } = await wrapped(
      [{ calls: [['propose_memory', { content: 'The user likes green tea' }]] }, 'Noted'],
      {},
      { api },
    );
    await remember(owner, 'The team drinks tea');
    expect(
      await CALLS[name]({
        ...common,
        system: 'Be brief',
        prompt: `Green tea for ${githubToken()}`,
        tools: docketTools(owner),
        stopWhen: stepCountIs(3),
      }),
    ).toBe('Noted');
    expect(server.requests[0].body).toMatch(/Be brief.*The team drinks tea.*Green tea for \[REDACTED/);
    expect(JSON.stringify(server.requests) + bytesUnder(home)).not.toContain(githubToken());
    expect((await owner.memory.log({ status: 'quarantined' })).items).toMatchObject([{ role: 'agent' }]);
    const { items } = await owner.sessions.list();
    expect(items).toMatchObject([{ messages: 5 }]);
    expect(await owner.context.calls((await owner.context.list({ sessionId: items[0].id })).items[0].id)).toMatchObject(
      [{ status: 'answered', text: 'Noted', usage: { outputTokens: 7 } }],
    );
  });

  it('restores masked personal data', async () => {
    const { common, server } = await wrapped(
      (body) => `To ${/\[.*\]/.exec(lastOf(body))[0]}.`,
      { restorePersonal: true },
      { config: { redaction: { personal: ['email'] } } },
    );
    expect(await CALLS[name]({ ...common, prompt: 'I am ana@shop.test' })).toBe('To ana@shop.test.');
    expect(server.requests[0].body).not.toContain('ana@');
  });

  it('stays within the budget, and records a failure', async () => {
    const { owner, common, server } = await wrapped([{ status: 500 }], { maxTokens: 150 });
    for (let at = 0; at < 30; at++) await remember(owner, `Tea fact number ${at}`);
    await expect(CALLS[name]({ ...common, prompt: 'tea '.repeat(200) })).rejects.toThrow();
    expect(server.requests).toEqual([]);
    await expect(CALLS[name]({ ...common, prompt: 'Tea?' })).rejects.toThrow();
    expect([(await owner.context.get('last')).tokens <= 150, server.requests[0].body.includes('Tea fact')]).toEqual([
      true,
      true,
    ]);
    expect(await owner.context.calls('last')).toMatchObject([{ status: 'failed' }]);
  });
});

it("masks the names of files, a tool's text files and the options that a model reads", async () => {
  const { owner } = await setUp();
  const data = Buffer.from(`{"note": "${githubToken()}"}`).toString('base64');
  const file = { data, mediaType: 'application/json; charset=utf-8', filename: `${githubToken()}.json` };
  const output = { type: 'content', value: [{ type: 'file-data', ...file }] };
  const inner = new MockLanguageModelV3({
    doGenerate: { content: [], usage: { inputTokens: {}, outputTokens: {} } },
  });
  await wrapLanguageModel({ model: inner, middleware: docketMiddleware(owner) }).doGenerate({
    prompt: [
      { role: 'user', content: [{ type: 'file', ...file }] },
      { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'c1', toolName: 'fetch', output }] },
    ],
    providerOptions: { openai: { instructions: `Use ${githubToken()}`, store: false } },
  });
  const [{ prompt, providerOptions }] = inner.doGenerateCalls;
  const files = [prompt[0].content[0], prompt[1].content[0].output.value[0]];
  for (const text of files.flatMap((one) => [one.filename, Buffer.from(one.data, 'base64').toString()]))
    expect(text).toContain('[REDACTED');
  expect(providerOptions).toEqual({ openai: { instructions: expect.stringContaining('[REDACTED'), store: false } });
});

it('masks text files in each of the forms that AI SDK 7 has, in messages and in tool results', async () => {
  const { owner } = await setUp();
  const text = `Use ${githubToken()}`;
  const forms = [
    { type: 'text', text },
    { type: 'data', data: Buffer.from(text) },
    { type: 'data', data: Buffer.from(text).toString('base64') },
  ];
  const files = forms.map((data) => ({ type: 'file', mediaType: 'text/plain', data }));
  const call = { toolCallId: 'c1', toolName: 'fetch' };
  const usage = { inputTokens: {}, outputTokens: {} };
  const inner = new MockLanguageModelV4({ doGenerate: { content: [], usage, finishReason: {}, warnings: [] } });
  await ai7.generateText({
    model: ai7.wrapLanguageModel({ model: inner, middleware: docketMiddleware(owner) }),
    messages: [
      { role: 'user', content: files },
      { role: 'assistant', content: [{ type: 'tool-call', ...call, input: {} }] },
      { role: 'tool', content: [{ type: 'tool-result', ...call, output: { type: 'content', value: files } }] },
    ],
  });
  const [{ prompt }] = inner.doGenerateCalls;
  const sent = [...prompt[0].content, ...prompt[2].content[0].output.value];
  expect(sent.map(({ data }) => data.text ?? Buffer.from(data.data, 'base64').toString())).toEqual(
    Array(6).fill(expect.stringMatching(/^Use \[REDACTED/)),
  );
});

it("compiles the manual's example against the types of AI SDK 6 and 7", async () => {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync('docs/ai-sdk.md', 'utf8'));
  const paths = {
    '*': [resolve('node_modules/*')],
    'docket-context': [resolve('dist/index.d.ts')],
    'docket-context/ai-sdk': [resolve('dist/ai-sdk.d.ts')],
  };
  const compilerOptions = { paths, strict: true, noEmit: true, skipLibCheck: true, module: 'preserve', types: [] };
  const project = folderWith({
    'six.mts': example,
    'seven.mts': example.replace("'ai'", "'ai7'").replace('@ai-sdk/', 'ai7-'),
    'tsconfig.json': JSON.stringify({ compilerOptions }),
  });
  expect(await runNode(['node_modules/typescript/bin/tsc', '-p', project])).toMatchObject({ stdout: '', code: 0 });
});

it('runs the examples against the built package', async () => {
  const server = await scriptedModel((body) =>
    JSON.stringify(body).includes('ships on Tuesdays') ? 'On Tuesday.' : 'No idea.',
  );
  const project = folderWith({ 'cookie.ts': 'export function parseCookie() {}\n' });
  for (const [args, output] of [
    [['examples/ai-sdk.mjs', server.model.baseUrl, 'scripted'], 'On Tuesday.'],
    [['examples/library.mjs', project, 'parse a cookie'], 'cookie.ts:1-1'],
    [['examples/mcp-client.mjs', project, 'parse a cookie'], 'function parseCookie'],
  ]) {
    expect(await runNode(args)).toMatchObject({ code: 0, stdout: expect.stringContaining(output) });
  }
});
