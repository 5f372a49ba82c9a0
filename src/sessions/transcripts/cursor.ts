import { basename, dirname, join } from 'node:path';
import { isRecord, sha256 } from '../../base/index.ts';
import { messagesIn } from './provider-messages.ts';
import {
  asFields,
  asList,
  bySubagent,
  entriesOf,
  foldersNamedAfter,
  type LogFormat,
  pathsIn,
  type TranscriptFields,
} from './transcript.ts';

const isMessage = ({ role, message }: TranscriptFields): boolean => typeof role === 'string' && isRecord(message);

export const cursor: LogFormat = {
  name: 'cursor',

  identify(head, path) {
    const first = head.find(isMessage);
    if (!first) return undefined;
    const name = basename(path, '.jsonl');
    if (basename(dirname(path)) === 'subagents') return { id: basename(dirname(dirname(path))), part: name };
    // The lines contain no conversation id, so the file's name is used. A renamed copy is identified by a hash of its
    // name and its first message.
    const isOwnName =
      /^[\da-f-]{36}$/.test(name) || basename(dirname(path)) === name || path.includes('agent-transcripts');
    return { id: isOwnName ? name : sha256(name + JSON.stringify(first)) };
  },

  read(lines, { part }) {
    const entries = lines
      .filter(({ value }) => isMessage(value))
      .flatMap(({ line, value: { role, message } }) => {
        // Cursor's tool calls have no ids, so ids are generated from their positions.
        const content = asList(asFields(message).content).map((one, at) =>
          isRecord(one) ? { id: `call-${line}-${at}`, ...one } : one,
        );
        const messages = messagesIn({ role, content }).map((one) => ({
          ...one,
          content: one.content.replace(/<user_query>\s*(.*?)\s*<\/user_query>/s, '$1'),
        }));
        return entriesOf(String(line), messages, true);
      });
    return { entries: part ? entries.map(bySubagent) : entries };
  },

  subagentFiles: (path) => pathsIn(join(dirname(path), 'subagents'), /\.jsonl$/),

  find(folders, env) {
    const projects = join(env.HOME, '.cursor', 'projects');
    // The folder name must match exactly. The files do not record their project, so a longer name such as app-old could
    // belong to a project other than app.
    return foldersNamedAfter(projects, folders, { exactly: true })
      .flatMap((folder) => pathsIn(join(folder, 'agent-transcripts'), /\.jsonl$/, { recursive: true }))
      .filter((path) => basename(dirname(path)) !== 'subagents');
  },
};
