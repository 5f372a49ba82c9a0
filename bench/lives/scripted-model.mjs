import { randomUUID } from 'node:crypto';
import { simulateReadableStream } from 'ai';

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

const finishReasonOf = ({ type }) => ({ unified: type === 'text' ? 'stop' : 'tool-calls' });

function chunksOf(part) {
  if (part.type !== 'text') return [part];
  const id = 'reply';
  return [
    { type: 'text-start', id },
    { type: 'text-delta', id, delta: part.text },
    { type: 'text-end', id },
  ];
}

export const reply = (text) => ({ type: 'text', text });

export const toolCall = (toolName, input) => ({
  type: 'tool-call',
  toolCallId: randomUUID(),
  toolName,
  input: JSON.stringify(input),
});

/** Makes an AI SDK model that answers each call with the next of the given replies and tool calls. */
export function scriptedModel(steps) {
  const remaining = [...steps];
  return {
    specificationVersion: 'v3',
    provider: 'bench',
    modelId: 'scripted',
    supportedUrls: {},
    async doGenerate() {
      const part = remaining.shift();
      return { content: [part], finishReason: finishReasonOf(part), usage, warnings: [] };
    },
    async doStream() {
      const part = remaining.shift();
      const finish = { type: 'finish', finishReason: finishReasonOf(part), usage };
      const chunks = [{ type: 'stream-start', warnings: [] }, ...chunksOf(part), finish];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
    },
  };
}
