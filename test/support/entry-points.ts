// Every way in which a model call can pass through Docket. Each entry point is a function that sets it up and returns
// `{ send, upstream, owner, home }`.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import * as ai6 from 'ai';
import * as ai7 from 'ai7';
import { createOpenAICompatible as createForAi7 } from 'ai7-openai-compatible';
import { docketMiddleware } from '../../src/surfaces/ai-sdk/index.ts';
import { setUp } from './docket.ts';
import { gatewayTo } from './gateway.ts';
import { scriptedModel } from './model.ts';
import { anthropic, apiKey, CLIENTS, messagesWith, translate } from './official-clients.ts';
import { serving } from './server.ts';

const throughGateway =
  (client) =>
  async (script, { stream, config }) => {
    const gateway = await gatewayTo(script, { config });
    return { ...gateway, send: (history) => client(gateway.url(), history, stream) };
  };

export const AI_SDKS = {
  'AI SDK 6': { ai: ai6, createProvider: createOpenAICompatible },
  'AI SDK 7': { ai: ai7, createProvider: createForAi7 },
};

const modelMessages = (history) =>
  translate(history, {
    user: ({ user, file }) => ({
      role: 'user',
      content: [
        { type: 'text', text: user },
        ...(file ? [{ type: 'file', mediaType: file.mediaType, data: file.base64 }] : []),
      ],
    }),
    assistant: ({ text, calls }) => ({
      role: 'assistant',
      content: [
        ...(text ? [{ type: 'text', text }] : []),
        ...calls.map(({ id, name, input }) => ({ type: 'tool-call', toolCallId: id, toolName: name, input })),
      ],
    }),
    results: (all) => ({
      role: 'tool',
      content: all.map(({ id, name, output }) => ({
        type: 'tool-result',
        toolCallId: id,
        toolName: name,
        output: { type: 'text', value: output },
      })),
    }),
  });

const throughMiddleware =
  ({ ai, createProvider }) =>
  async (script, { stream, config }) => {
    const [upstream, parts] = await Promise.all([scriptedModel(script), setUp({ config })]);
    const { maxTokens, memory } = config?.gateway ?? {};
    const model = ai.wrapLanguageModel({
      model: createProvider({ name: 'scripted', baseURL: upstream.model.baseUrl, apiKey })('scripted'),
      middleware: docketMiddleware(parts.owner, { maxTokens, memoryTokens: memory ? undefined : 0 }),
    });
    const anyInput = { inputSchema: ai.jsonSchema({ type: 'object' }) };
    const send = async (history) => {
      const errors = [];
      const tools = { Read: anyInput, Write: anyInput, Bash: anyInput };
      const options = { model, tools, messages: modelMessages(history), maxRetries: 0 };
      const result = stream
        ? ai.streamText({ ...options, onError: ({ error }) => errors.push(error) })
        : await ai.generateText(options);
      const [text, calls, reason] = await Promise.all([result.text, result.toolCalls, result.finishReason]).catch(
        (error) => Promise.reject(errors[0] ?? error),
      );
      return {
        text,
        calls: calls.map(({ toolCallId, toolName, input }) => ({ id: toolCallId, name: toolName, input })),
        wantsTools: reason === 'tool-calls',
      };
    };
    return { ...parts, upstream, send };
  };

async function throughServe(script, { stream, config }) {
  const upstream = await scriptedModel(script);
  const server = await serving({ config: { ...config, models: { own: { ...upstream.model, api: 'anthropic' } } } });
  const defaultHeaders = { 'docket-key': await server.keyFor('agent') };
  const client = messagesWith((url) => anthropic(url, { defaultHeaders }));
  return { ...server, upstream, send: (history) => client(`${server.url}/gateway/own`, history, stream) };
}

export const ENTRY_POINTS = {
  ...Object.fromEntries(Object.entries(CLIENTS).map(([name, client]) => [name, throughGateway(client)])),
  ...Object.fromEntries(Object.entries(AI_SDKS).map(([name, sdk]) => [name, throughMiddleware(sdk)])),
  'Anthropic under serve': throughServe,
};
