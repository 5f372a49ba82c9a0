import { join } from 'node:path';
import { isRecord } from '../../base/index.ts';
import type { MessageInput } from '../model.ts';
import { messagesOfItem } from './responses-items.ts';
import {
  asFields,
  asText,
  bySubagent,
  entriesOf,
  type LogFormat,
  type LogLine,
  pathsIn,
  shellCall,
  type TranscriptEntry,
  timeOf,
} from './transcript.ts';

const USER_COMMAND = /^<user_shell_command>\s*<command>(.*?)<\/command>(.*)/s;

export const codex: LogFormat = {
  name: 'codex',

  identify(head) {
    const meta = asFields(head.find(({ type }) => type === 'session_meta')?.payload);
    const id = asText(meta.id);
    if (!id) return undefined;
    const parent = asText(asFields(asFields(asFields(meta.source).subagent).thread_spawn).parent_thread_id);
    return { ...(parent ? { id: parent, part: id } : { id }), folder: asText(meta.cwd) };
  },

  read(lines, { part }) {
    const entries: TranscriptEntry[] = lines.flatMap((line) => entriesOf(String(line.line), messagesOf(line), true));
    return { entries: part ? entries.map(bySubagent) : entries };
  },

  // Codex stores its logs by date, so all of them are listed. Only a file's first line shows its project folder.
  find: (_, env) =>
    ['sessions', 'archived_sessions'].flatMap((name) =>
      pathsIn(join(env.CODEX_HOME || join(env.HOME, '.codex'), name), /rollout-[^\\/]*\.jsonl(\.zst)?$/, {
        recursive: true,
      }),
    ),
};

/**
 * Converts one line to messages. Lines of the type `event_msg` are skipped, because they repeat the items for display.
 */
function messagesOf({ line, value: { type, payload, timestamp } }: LogLine): MessageInput[] {
  if (!isRecord(payload)) return [];
  const createdAt = timeOf(timestamp);
  if (type === 'compacted') return [{ role: 'system', content: asText(payload.message) ?? '', createdAt }];
  if (type !== 'response_item') return [];
  return (messagesOfItem({ ...payload, createdAt }) ?? []).flatMap((message) => {
    const [, command, output = ''] = (message.role === 'user' && USER_COMMAND.exec(message.content)) || [];
    if (!command) return message;
    const id = `user-command-${line}`;
    return [shellCall(id, command.trim(), createdAt), { role: 'tool', toolCallId: id, content: output, createdAt }];
  });
}
