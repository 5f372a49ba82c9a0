// Wraps each provider's official client in one interface, so that one table of tests can drive them all.
//
// A history is a list of `{ user, file? }`, `{ text?, calls }` and `{ results }`. A call is `{ id, name, input }`, a
// result is `{ id, name, output }`, and a file is `{ mediaType, base64 }`. A client sends the history and returns `{
// text, calls, wantsTools }`.
import Anthropic from '@anthropic-ai/sdk';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import * as bedrock from '@aws-sdk/client-bedrock-runtime';
import { GoogleGenAI } from '@google/genai';
import { Ollama } from 'ollama';
import OpenAI from 'openai';
import { onTestFinished } from 'vitest';
import { password } from './credentials.ts';

export const apiKey = password('provider');
const model = 'scripted';

export const openai = (url, more) =>
  new OpenAI({ baseURL: `${url}/v1`, apiKey, organization: null, project: null, ...more });
export const anthropic = (url, more) => new Anthropic({ baseURL: url, apiKey, authToken: null, ...more });

/** Creates a Bedrock client, which uses HTTP/2 by default. */
export function bedrockClient(endpoint, auth = { token: { token: apiKey }, authSchemePreference: ['httpBearerAuth'] }) {
  const settings = { region: 'us-east-1', maxAttempts: 1, defaultsMode: 'standard', useFipsEndpoint: false };
  const client = new bedrock.BedrockRuntimeClient({ endpoint, ...settings, ...auth });
  onTestFinished(() => client.destroy());
  return client;
}

async function collect(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

/** Translates a history with one function for each kind of entry. */
export const translate = (history, { user, assistant, results }) =>
  history.flatMap((entry) =>
    'user' in entry ? user(entry) : entry.results ? results(entry.results) : assistant(entry),
  );

const isImage = (file) => file.mediaType.startsWith('image/');
const dataUrl = ({ mediaType, base64 }) => `data:${mediaType};base64,${base64}`;
const ifAny = (value, make) => (value ? [make(value)] : []);

async function chat(url, history, stream) {
  const part = (file) =>
    isImage(file)
      ? { type: 'image_url', image_url: { url: dataUrl(file) } }
      : { type: 'file', file: { filename: 'a.txt', file_data: dataUrl(file) } };
  const messages = translate(history, {
    user: ({ user, file }) => ({ role: 'user', content: file ? [{ type: 'text', text: user }, part(file)] : user }),
    assistant: ({ text, calls }) => ({
      role: 'assistant',
      content: text || null,
      tool_calls: calls.map(({ id, name, input }) => ({
        id,
        type: 'function',
        function: { name, arguments: JSON.stringify(input) },
      })),
    }),
    results: (all) => all.map(({ id, output }) => ({ role: 'tool', tool_call_id: id, content: output })),
  });
  const { completions } = openai(url).chat;
  const request = { model, messages };
  const { choices } = await (stream ? completions.stream(request).finalChatCompletion() : completions.create(request));
  const [{ message, finish_reason }] = choices;
  return {
    text: message.content ?? '',
    calls: (message.tool_calls ?? []).map(({ id, function: call }) => ({
      id,
      name: call.name,
      input: JSON.parse(call.arguments),
    })),
    wantsTools: finish_reason === 'tool_calls',
  };
}

async function responses(url, history, stream) {
  const part = (file) =>
    isImage(file)
      ? { type: 'input_image', image_url: dataUrl(file) }
      : { type: 'input_file', filename: 'a.txt', file_data: dataUrl(file) };
  const input = translate(history, {
    user: ({ user, file }) => ({ role: 'user', content: [{ type: 'input_text', text: user }, ...ifAny(file, part)] }),
    assistant: ({ text, calls }) => [
      ...ifAny(text, (content) => ({ role: 'assistant', content })),
      ...calls.map(({ id, name, input: args }) => ({
        type: 'function_call',
        call_id: id,
        name,
        arguments: JSON.stringify(args),
      })),
    ],
    results: (all) => all.map(({ id, output }) => ({ type: 'function_call_output', call_id: id, output })),
  });
  const api = openai(url).responses;
  const { output } = await (stream ? api.stream({ model, input }).finalResponse() : api.create({ model, input }));
  const calls = output
    .filter(({ type }) => type === 'function_call')
    .map((call) => ({ id: call.call_id, name: call.name, input: JSON.parse(call.arguments) }));
  const text = output.flatMap(({ content = [] }) => content.map((own) => own.text)).join('');
  return { text, calls, wantsTools: calls.length > 0 };
}

const anthropicRequest = (history) => ({
  max_tokens: 100,
  messages: translate(history, {
    user: ({ user, file }) => ({
      role: 'user',
      content: [
        { type: 'text', text: user },
        ...ifAny(file, ({ mediaType, base64 }) => ({
          type: isImage(file) ? 'image' : 'document',
          source: { type: 'base64', media_type: mediaType, data: base64 },
        })),
      ],
    }),
    assistant: ({ text, calls }) => ({
      role: 'assistant',
      content: [
        ...ifAny(text, () => ({ type: 'text', text })),
        ...calls.map((call) => ({ type: 'tool_use', ...call })),
      ],
    }),
    results: (all) => ({
      role: 'user',
      content: all.map(({ id, output }) => ({ type: 'tool_result', tool_use_id: id, content: output })),
    }),
  }),
});

const anthropicReply = ({ content, stop_reason }) => ({
  text: content.map(({ text = '' }) => text).join(''),
  calls: content.filter(({ type }) => type === 'tool_use').map(({ id, name, input }) => ({ id, name, input })),
  wantsTools: stop_reason === 'tool_use',
});

export const messagesWith = (clientAt) => async (url, history, stream) => {
  const [{ messages }, request] = [clientAt(url), { model, ...anthropicRequest(history) }];
  return anthropicReply(await (stream ? messages.stream(request).finalMessage() : messages.create(request)));
};

function vertex(url) {
  const authClient = { projectId: 'shop', getRequestHeaders: async () => new Headers({ authorization: apiKey }) };
  return new AnthropicVertex({ baseURL: `${url}/v1`, region: 'global', projectId: 'shop', authClient });
}

async function gemini(url, history, stream) {
  const contents = translate(history, {
    user: ({ user, file }) => ({
      role: 'user',
      parts: [{ text: user }, ...ifAny(file, () => ({ inlineData: { mimeType: file.mediaType, data: file.base64 } }))],
    }),
    assistant: ({ text, calls }) => ({
      role: 'model',
      parts: [
        ...ifAny(text, () => ({ text })),
        ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
      ],
    }),
    results: (all) => ({
      role: 'user',
      parts: all.map(({ name, output }) => ({ functionResponse: { name, response: { output } } })),
    }),
  });
  const { models } = new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: url } });
  const request = { model, contents };
  const chunks = stream
    ? await collect(await models.generateContentStream(request))
    : [await models.generateContent(request)];
  const parts = chunks.flatMap(({ candidates }) => candidates[0].content.parts);
  const calls = parts.flatMap(({ functionCall: call }) => ifAny(call, () => ({ name: call.name, input: call.args })));
  return { text: parts.map(({ text = '' }) => text).join(''), calls, wantsTools: calls.length > 0 };
}

async function ollama(host, history, stream) {
  const messages = translate(history, {
    user: ({ user, file }) => ({ role: 'user', content: user, images: file && [file.base64] }),
    assistant: ({ text = '', calls }) => ({
      role: 'assistant',
      content: text,
      tool_calls: calls.map(({ name, input }) => ({ function: { name, arguments: input } })),
    }),
    results: (all) => all.map(({ name, output }) => ({ role: 'tool', tool_name: name, content: output })),
  });
  const reply = await new Ollama({ host }).chat({ model, messages, stream });
  const pieces = (stream ? await collect(reply) : [reply]).map(({ message }) => message);
  const calls = pieces
    .flatMap(({ tool_calls = [] }) => tool_calls)
    .map(({ function: call }) => ({ name: call.name, input: call.arguments }));
  return { text: pieces.map(({ content }) => content).join(''), calls, wantsTools: calls.length > 0 };
}

async function converse(url, history, stream) {
  const block = (file) => {
    const source = { bytes: Buffer.from(file.base64, 'base64') };
    return isImage(file) ? { image: { format: 'png', source } } : { document: { format: 'txt', name: 'a', source } };
  };
  const messages = translate(history, {
    user: ({ user, file }) => ({ role: 'user', content: [{ text: user }, ...ifAny(file, block)] }),
    assistant: ({ text, calls }) => ({
      role: 'assistant',
      content: [
        ...ifAny(text, () => ({ text })),
        ...calls.map(({ id, name, input }) => ({ toolUse: { toolUseId: id, name, input } })),
      ],
    }),
    results: (all) => ({
      role: 'user',
      content: all.map(({ id, output }) => ({ toolResult: { toolUseId: id, content: [{ text: output }] } })),
    }),
  });
  const Command = stream ? bedrock.ConverseStreamCommand : bedrock.ConverseCommand;
  const reply = await bedrockClient(url).send(new Command({ modelId: 'amazon.nova-pro-v1:0', messages }));
  const { content, stopReason } = stream
    ? joinConverseEvents(await collect(reply.stream))
    : { ...reply, ...reply.output.message };
  return {
    text: content.map(({ text = '' }) => text).join(''),
    calls: content.flatMap(({ toolUse }) => ifAny(toolUse, ({ toolUseId: id, name, input }) => ({ id, name, input }))),
    wantsTools: stopReason === 'tool_use',
  };
}

function joinConverseEvents(events) {
  const blocks = [];
  for (const { contentBlockStart, contentBlockDelta } of events) {
    const { contentBlockIndex: at, start, delta } = contentBlockStart ?? contentBlockDelta ?? {};
    if (at === undefined) continue;
    blocks[at] ??= { ...start, text: '', json: '' };
    blocks[at].text += delta?.text ?? '';
    blocks[at].json += delta?.toolUse?.input ?? '';
  }
  return {
    content: blocks.map(({ text, toolUse, json }) => ({
      text,
      toolUse: toolUse && { ...toolUse, input: JSON.parse(json) },
    })),
    stopReason: events.find(({ messageStop }) => messageStop).messageStop.stopReason,
  };
}

async function invoke(url, history, stream) {
  const body = JSON.stringify({ anthropic_version: 'bedrock-2023-05-31', ...anthropicRequest(history) });
  const Command = stream ? bedrock.InvokeModelWithResponseStreamCommand : bedrock.InvokeModelCommand;
  const reply = await bedrockClient(url).send(new Command({ modelId: 'anthropic.claude-x-v1:0', body }));
  if (!stream) return anthropicReply(JSON.parse(reply.body.transformToString()));
  // Anthropic's client assembles the unwrapped events into a message, as it does in its own Bedrock package.
  const events = (await collect(reply.body)).map(({ chunk }) => Buffer.from(chunk.bytes).toString());
  const text = events.map((data) => `event: ${JSON.parse(data).type}\ndata: ${data}\n\n`).join('');
  const { messages } = anthropic(url, { fetch: async () => new Response(text) });
  return anthropicReply(await messages.stream({ model, ...anthropicRequest(history) }).finalMessage());
}

export const CLIENTS = {
  'OpenAI chat': chat,
  'OpenAI responses': responses,
  Anthropic: messagesWith(anthropic),
  'Anthropic on Vertex': messagesWith(vertex),
  Gemini: gemini,
  Ollama: ollama,
  'Bedrock Converse': converse,
  'Bedrock invoke': invoke,
};
