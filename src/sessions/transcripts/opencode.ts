import { join } from 'node:path';
import { DocketError, groupBy, isRecord, messageOf, tryParseJson } from '../../base/index.ts';
import { readSqliteFile } from '../../store/index.ts';
import {
  asFields,
  asJson,
  asText,
  bySubagent,
  type Conversation,
  pathsIn,
  recordsIn,
  type TranscriptEntry,
  type TranscriptEnvironment,
  type TranscriptFields,
  timeOf,
} from './transcript.ts';

/** Reads the output of `opencode export`, or the list of messages that OpenCode passes to a plugin. */
export function readOpenCodeExport(value: unknown): Conversation[] | undefined {
  const messages = recordsIn(isRecord(value) ? value.messages : value);
  const first = messages[0]?.info;
  if (!isRecord(first)) return undefined;
  const { id = first.sessionID, parentID, title, directory } = asFields(asFields(value).info);
  return [conversationOf({ id, parentID, title, directory }, messages)];
}

function conversationOf(
  { id, parentID, title, directory }: TranscriptFields,
  messages: readonly TranscriptFields[],
): Conversation {
  const entries = messages.flatMap(entriesOfMessage);
  const [own, parent, folder] = [asText(id), asText(parentID), asText(directory)];
  if (parent) return { origin: { format: 'opencode', id: parent }, folder, entries: entries.map(bySubagent) };
  return {
    origin: own === undefined ? undefined : { format: 'opencode', id: own },
    // OpenCode's placeholder title is dropped. It holds only a timestamp, and is used until a model has written a
    // title.
    title: asText(title)?.replace(/^New session - .*/, '') || undefined,
    folder,
    entries,
  };
}

function entriesOfMessage({ info, parts }: TranscriptFields): TranscriptEntry[] {
  const { id, role, time, summary } = asFields(info);
  const createdAt = timeOf(asFields(time).created);
  const speaker = role === 'user' ? 'user' : summary === true ? 'system' : 'assistant';
  return recordsIn(parts).flatMap((part, at): TranscriptEntry[] => {
    const key = asText(part.id) ?? `${id} ${at}`;
    if (part.type === 'tool') return toolEntries(key, part, createdAt);
    if (part.type === 'file') return [{ key, message: { role: speaker, content: '[file]', createdAt } }];
    const text = part.type === 'text' ? asText(part.text) : undefined;
    const isStreaming = speaker !== 'user' && isRecord(part.time) && !part.time.end && !asFields(time).completed;
    if (!text || isStreaming) return [];
    if (!part.synthetic) return [{ key, message: { role: speaker, content: text, createdAt } }];
    // Other synthetic parts are dropped. They quote files that a prompt names, and without a tool call that identifies
    // those files, policy cannot be applied to them.
    const isInjected = /^\s*<(system-reminder|docket-context)>/.test(text);
    return isInjected ? [{ key, message: { role: 'system', content: text, createdAt } }] : [];
  });
}

/**
 * Converts a tool part to a call and its result. A call that is still running is left for a later read, because its
 * arguments may be incomplete.
 */
function toolEntries(
  key: string,
  { callID, tool, state }: TranscriptFields,
  createdAt: TranscriptEntry['message']['createdAt'],
): TranscriptEntry[] {
  const { status, input, output, error } = asFields(state);
  if (status !== 'completed' && status !== 'error') return [];
  const id = asText(callID) ?? key;
  const toolCalls = [{ id, name: String(tool), arguments: asJson(input) }];
  return [
    { key: `${key} call`, message: { role: 'assistant', content: '', toolCalls, createdAt } },
    {
      key: `${key} result`,
      message: { role: 'tool', toolCallId: id, content: asJson(output ?? error ?? ''), createdAt },
    },
  ];
}

interface SessionRow {
  id: string;
  parent_id: string | null;
  title: string;
  directory: string;
}

/** Reads the wanted sessions from OpenCode's SQLite file, one at a time and oldest first. */
export function* readOpenCodeDatabase(
  path: string,
  isWanted: (session: SessionRow) => boolean,
): Generator<Conversation> {
  const database = readSqliteFile(path);
  const select = <Row>(statement: string, ...values: string[]): Row[] => {
    try {
      return database.prepare<string[], Row>(statement).all(...values);
    } catch (cause) {
      throw new DocketError('invalid_input', `Cannot read ${path} as OpenCode's database: ${messageOf(cause)}`, {
        cause,
      });
    }
  };
  type Row = { id: string; message_id?: string; data: string };
  const fieldsOf = ({ id, data }: Row): TranscriptFields => ({ ...asFields(tryParseJson(data)), id });
  try {
    for (const session of select<SessionRow>('select * from session order by time_created, id').filter(isWanted)) {
      const parts = groupBy(
        select<Row>('select * from part where session_id = ? order by id', session.id),
        (part) => part.message_id,
      );
      const messages = select<Row>('select * from message where session_id = ? order by time_created, id', session.id);
      yield conversationOf(
        { ...session, parentID: session.parent_id },
        messages.map((row) => ({ info: fieldsOf(row), parts: parts.get(row.id)?.map(fieldsOf) })),
      );
    }
  } finally {
    database.close();
  }
}

export const findOpenCodeDatabases = (env: TranscriptEnvironment): string[] =>
  pathsIn(join(env.XDG_DATA_HOME || join(env.HOME, '.local', 'share'), 'opencode'), /^opencode.*\.db$/);
