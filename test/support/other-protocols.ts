// Encodes the scripted model's replies in the protocols of Google, Ollama and Amazon, both whole and as a stream.
import { EventStreamCodec } from '@smithy/eventstream-codec';

/** Splits a text in two, so that a stream has to send it in pieces. */
export const halves = (text = '') => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);

export function geminiWire({ text, calls = [] }) {
  const chunk = (parts, finishReason) => ({
    candidates: [{ index: 0, content: { role: 'model', parts }, finishReason }],
    usageMetadata: { promptTokenCount: 11, candidatesTokenCount: 7 },
  });
  const called = calls.map(([name, args]) => ({ functionCall: { name, args } }));
  const chunks = [
    ...halves(text).map((piece) => chunk([{ text: piece }])),
    chunk(called.length > 0 ? called : [{ text: '' }], 'STOP'),
  ];
  return {
    whole: chunk([...(text ? [{ text }] : []), ...called], 'STOP'),
    events: chunks.map((data) => `data: ${JSON.stringify(data)}\r\n\r\n`),
  };
}

export function ollamaWire({ text, calls = [] }) {
  const line = (content, more) => ({
    model: 'scripted',
    message: { role: 'assistant', content, ...more },
    done: false,
  });
  const called = calls.length > 0 && {
    tool_calls: calls.map(([name, args]) => ({ function: { name, arguments: args } })),
  };
  const ending = { done: true, done_reason: 'stop', prompt_eval_count: 11, eval_count: 7 };
  const lines = [...halves(text).map((piece) => line(piece)), line('', called), { ...line(''), ...ending }];
  return {
    whole: { ...line(text ?? '', called), ...ending },
    events: lines.map((data) => `${JSON.stringify(data)}\n`),
    type: 'application/x-ndjson',
  };
}

const AWS_STREAM = 'application/vnd.amazon.eventstream';
const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

function frame(type, payload) {
  const values = { ':message-type': 'event', ':event-type': type, ':content-type': 'application/json' };
  const headers = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { type: 'string', value }]));
  return codec.encode({ headers, body: Buffer.from(JSON.stringify(payload)) });
}

export function converseWire({ text, calls = [] }) {
  const content = [
    ...(text ? [{ text }] : []),
    ...calls.map(([name, input], at) => ({ toolUse: { toolUseId: `call_${name}_${at}`, name, input } })),
  ];
  const stopReason = calls.length > 0 ? 'tool_use' : 'end_turn';
  const totals = { usage: { inputTokens: 11, outputTokens: 7, totalTokens: 18 }, metrics: { latencyMs: 1 } };
  const blockEvents = ({ text: said, toolUse }, contentBlockIndex) => {
    const { input, ...start } = toolUse ?? {};
    const deltas = toolUse
      ? halves(JSON.stringify(input)).map((piece) => ({ toolUse: { input: piece } }))
      : halves(said).map((piece) => ({ text: piece }));
    return [
      ...(toolUse ? [frame('contentBlockStart', { contentBlockIndex, start: { toolUse: start } })] : []),
      ...deltas.map((delta) => frame('contentBlockDelta', { contentBlockIndex, delta })),
      frame('contentBlockStop', { contentBlockIndex }),
    ];
  };
  return {
    whole: { output: { message: { role: 'assistant', content } }, stopReason, ...totals },
    events: [
      frame('messageStart', { role: 'assistant' }),
      ...content.flatMap(blockEvents),
      frame('messageStop', { stopReason }),
      frame('metadata', totals),
    ],
    type: AWS_STREAM,
  };
}

/** Wraps each of the model's own events in a frame, as Bedrock's `invoke` does. */
export const invokeWire = ({ whole, events }) => ({
  whole,
  events: events.map((event) => frame('chunk', { bytes: Buffer.from(/data: (.*)/.exec(event)[1]).toString('base64') })),
  type: AWS_STREAM,
});
