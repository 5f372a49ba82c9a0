import { dirname, join } from 'node:path';
import { isRecord, sha256, tryReadLines } from '../../base/index.ts';
import {
  asFields,
  asJson,
  asList,
  asText,
  bySubagent,
  type Conversation,
  type LogFormat,
  pathsIn,
  recordsIn,
  type TranscriptEntry,
  type TranscriptFields,
  timeOf,
} from './transcript.ts';

const isHeader = (value: TranscriptFields): boolean => Boolean(asText(value.sessionId) && asText(value.projectHash));

/** Reads a project's path, which Gemini CLI stores in a file next to the folder of its chats. */
const projectAt = (folder: string): string | undefined => asText(tryReadLines(join(folder, '.project_root'))[0]);

export const gemini: LogFormat = {
  name: 'gemini',

  identify([header = {}], path) {
    // A header with `messages` is the older single-document format, which `readGeminiDocument` reads.
    if (!isHeader(header) || 'messages' in header) return undefined;
    const id = String(header.sessionId);
    const parent = header.kind === 'subagent' ? /chats[\\/]([^\\/]+)[\\/][^\\/]+$/.exec(path)?.[1] : undefined;
    return parent ? { id: parent, part: id } : { id, folder: projectAt(dirname(dirname(path))) };
  },

  read(lines, { part }) {
    const entries = replay(lines.map(({ value }) => value)).flatMap(entriesOfMessage);
    return { entries: part ? entries.map(bySubagent) : entries };
  },

  subagentFiles: (path, id) => pathsIn(join(dirname(path), id), /\.jsonl$/),

  find(folders, env) {
    const projects = pathsIn(join(env.GEMINI_CLI_HOME || env.HOME, '.gemini', 'tmp'), /./);
    // A folder is also accepted by its name, because older versions named it after a hash of the project's path.
    const hashes = folders.map((folder) => sha256(folder));
    return projects
      .filter((folder) => projectAt(folder) || hashes.some((hash) => folder.endsWith(hash)))
      .flatMap((folder) => pathsIn(join(folder, 'chats'), /^session-.*\.jsonl?$/));
  },
};

/** Reads the single JSON document that older versions wrote. */
export function readGeminiDocument(value: unknown, path: string): Conversation[] | undefined {
  if (!isRecord(value) || !isHeader(value)) return undefined;
  const origin = { format: gemini.name, id: String(value.sessionId) };
  return [
    { origin, folder: projectAt(dirname(dirname(path))), entries: recordsIn(value.messages).flatMap(entriesOfMessage) },
  ];
}

/**
 * Replays the log's records, and returns the resulting messages. A message is written again whenever it gains a tool
 * call or a result. Gemini's compression also patches and replaces the history, but only to save tokens, so the
 * original text is kept.
 */
function replay(records: readonly TranscriptFields[]): TranscriptFields[] {
  const messages = new Map<unknown, TranscriptFields>();
  const wordsOf = ({ type, content }: TranscriptFields) => `${type} ${textOfParts(content)}`;
  for (const record of records) {
    if (typeof record.$rewindTo === 'string') {
      const ids = [...messages.keys()];
      for (const id of ids.slice(Math.max(0, ids.indexOf(record.$rewindTo)))) messages.delete(id);
    } else if (typeof record.id === 'string' && !record.$patch) {
      messages.set(record.id, record);
    } else {
      const history = recordsIn(asFields(record.$set).messages);
      const known = new Set(history.length > 0 ? [...messages.values()].map(wordsOf) : []);
      for (const message of history)
        if (!messages.has(message.id) && (message.toolCalls || !known.has(wordsOf(message))))
          messages.set(message.id, message);
    }
  }
  return [...messages.values()];
}

function entriesOfMessage({
  id,
  type,
  timestamp,
  content,
  displayContent,
  toolCalls,
}: TranscriptFields): TranscriptEntry[] {
  if (type !== 'user' && type !== 'gemini') return [];
  const createdAt = timeOf(timestamp);
  const result = (callId: unknown, response: unknown): TranscriptEntry => ({
    key: `result ${callId}`,
    message: { role: 'tool', toolCallId: asText(callId), content: textOfResponse(response), createdAt },
  });
  // A prompt's content also includes every file that it names with @, so the displayed text is preferred.
  const text = textOfParts(type === 'user' ? (displayContent ?? content) : content).replace(
    /\s*--- Content from referenced files ---.*/s,
    '',
  );
  const requested = recordsIn(content).flatMap(({ functionCall }) => recordsIn(functionCall));
  const calls = [...recordsIn(toolCalls), ...requested];
  return [
    { key: `text ${id}`, message: { role: type === 'user' ? 'user' : 'assistant', content: text, createdAt } },
    ...calls.map(
      (call): TranscriptEntry => ({
        key: `call ${call.id}`,
        message: {
          role: 'assistant',
          content: '',
          createdAt,
          toolCalls: [{ id: String(call.id), name: String(call.name), arguments: asJson(call.args) }],
        },
      }),
    ),
    ...calls.flatMap((call) => (call.result ? result(call.id, call.result) : [])),
    ...recordsIn(content).flatMap((part) =>
      isRecord(part.functionResponse) ? result(part.functionResponse.id, part) : [],
    ),
  ];
}

const textOfParts = (content: unknown): string =>
  asList(content)
    .flatMap((part) => {
      if (!isRecord(part)) return asText(part) ?? [];
      if (part.thought) return [];
      return asText(part.text) ?? (part.inlineData || part.fileData ? '[file]' : []);
    })
    .join('\n\n');

function textOfResponse(parts: unknown): string {
  const texts = asList(parts).map((part) => {
    const { response } = asFields(asFields(part).functionResponse);
    return response === undefined ? textOfParts(part) : asJson(asFields(response).output ?? response);
  });
  return texts.join('\n\n');
}
