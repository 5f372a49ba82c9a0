import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch } from './scratch.ts';

export const TIME = '2029-12-01T10:00:00.000Z';

export const asLog = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

export function saved(name, content, folder = scratch()) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** Returns a function that builds the next line of a Claude Code transcript, as the child of the previous line. */
export function claudeLines({ sessionId = 'session-1', cwd = '/home/ana/shop', ...shared } = {}) {
  let [count, parentUuid] = [0, null];
  return (type, content, more = {}) => {
    const uuid = `${shared.agentId ?? sessionId}-${++count}`;
    const line = { parentUuid, sessionId, cwd, type, message: { role: type, content }, uuid, timestamp: TIME };
    parentUuid = uuid;
    return { ...line, ...shared, ...more };
  };
}

export const claudeTool = (line, id, name, input, output) => [
  line('assistant', [{ type: 'tool_use', id, name, input }]),
  line('user', [{ type: 'tool_result', tool_use_id: id, content: output }]),
];

export const codexMeta = (id, cwd) => ({ timestamp: TIME, type: 'session_meta', payload: { id, cwd } });
export const codexItem = (payload) => ({ timestamp: TIME, type: 'response_item', payload });
export const codexSays = (role, text) => codexItem({ type: 'message', role, content: [{ type: 'input_text', text }] });

export const cursorSays = (role, text) => ({ role, message: { content: [{ type: 'text', text }] } });

/** Wraps a text in a zstd frame with one uncompressed block, so that no compressor is needed. */
export function asZstd(text) {
  const content = Buffer.from(text);
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0xa0, 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32LE(content.length, 5);
  header.writeUIntLE(content.length * 8 + 1, 9, 3);
  return Buffer.concat([header, content]);
}

/** Returns a session's messages, each formatted as one line. */
export async function linesOf({ sessions }, id) {
  const { items } = await sessions.messages(id, { limit: 1000 });
  return items.map(
    ({ role, content, toolCalls }) =>
      `${role}: ${[content, ...toolCalls.map(({ name }) => `<${name}>`)].join(' ').trim()}`,
  );
}
