import { basename, join } from 'node:path';
import { isRecord } from '../../base/index.ts';
import type { MessageInput } from '../model.ts';
import { messagesIn } from './provider-messages.ts';
import {
  asFields,
  asText,
  bySubagent,
  entriesOf,
  foldersNamedAfter,
  type LogFormat,
  pathsIn,
  recordsIn,
  shellCall,
  type TranscriptFields,
  timeOf,
} from './transcript.ts';

const SESSION_FILE = /^([\da-f]{8}-[\da-f-]{27})\.jsonl$/;
const SUBAGENT_FILE = /(?:^|[\\/])agent-([^\\/]+)\.jsonl$/;

export const claudeCode: LogFormat = {
  name: 'claude-code',

  identify(head, path) {
    const first = head.find((line) => isMessage(line) && asText(line.sessionId));
    if (!first) return undefined;
    const part = first.isSidechain === true ? (asText(first.agentId) ?? SUBAGENT_FILE.exec(path)?.[1]) : undefined;
    // A resumed session starts with lines copied from an earlier session, so the id in the file name takes precedence.
    const id = SESSION_FILE.exec(basename(path))?.[1] ?? String(first.sessionId);
    return { id, part, folder: asText(first.cwd) };
  },

  read(lines) {
    const values = lines.map(({ value }) => value);
    const entries = withoutRewound(parentsFirst(values)).flatMap((line) => {
      const own = entriesOf(String(line.uuid), messagesOf(line));
      return line.isSidechain === true ? own.map(bySubagent) : own;
    });
    return { entries, title: values.map(({ customTitle }) => asText(customTitle)).findLast(Boolean) };
  },

  subagentFiles: (path) => pathsIn(join(path.replace(/\.jsonl$/, ''), 'subagents'), SUBAGENT_FILE, { recursive: true }),

  find: (folders, env) =>
    foldersNamedAfter(join(env.CLAUDE_CONFIG_DIR || join(env.HOME, '.claude'), 'projects'), folders).flatMap((folder) =>
      pathsIn(folder, /\.jsonl$/),
    ),
};

const isMessage = ({ type, message, uuid }: TranscriptFields): boolean =>
  (type === 'user' || type === 'assistant') && isRecord(message) && typeof uuid === 'string';

const isPrompt = (line: TranscriptFields): boolean =>
  isMessage(line) &&
  line.type === 'user' &&
  !line.isMeta &&
  !line.isSidechain &&
  !recordsIn(asFields(line.message).content).some(({ type }) => type === 'tool_result');

function messagesOf(line: TranscriptFields): MessageInput[] {
  const createdAt = timeOf(line.timestamp);
  const attachment = asFields(line.attachment);
  // A prompt that was typed while the agent was working is written as an attachment.
  if (attachment.type === 'queued_command') return messagesIn({ role: 'user', content: attachment.prompt, createdAt });
  if (!isMessage(line)) return [];

  const { content } = asFields(line.message);
  const text = asText(content) ?? '';
  const command = /^<bash-input>(.*)<\/bash-input>/s.exec(text)?.[1];
  if (command) return [shellCall(String(line.uuid), command, createdAt)];
  if (text.startsWith('<bash-stdout>'))
    return [{ role: 'tool', toolCallId: asText(line.parentUuid), content: text, createdAt }];

  // Claude Code generates these lines itself, but attributes them to the user or the model.
  const isGenerated = line.isMeta || line.isCompactSummary || line.isApiErrorMessage;
  return messagesIn({ role: line.type, content, createdAt }).map((message) =>
    isGenerated && message.role !== 'tool' && !message.toolCalls?.length ? { ...message, role: 'system' } : message,
  );
}

/** Sorts lines so that each comes after its parent, and otherwise keeps the file's order. Duplicates are dropped. */
function parentsFirst(lines: readonly TranscriptFields[]): TranscriptFields[] {
  const waiting = new Map(lines.filter(({ uuid }) => typeof uuid === 'string').map((line) => [line.uuid, line]));
  return [...waiting.keys()].flatMap((uuid) => {
    const chain: TranscriptFields[] = [];
    for (let line = waiting.get(uuid); line; line = waiting.get(line.parentUuid)) {
      waiting.delete(line.uuid);
      chain.push(line);
    }
    return chain.reverse();
  });
}

/**
 * Drops a prompt that the user rewound and replaced, with all that followed from it. Other forks stay, since the
 * results of parallel tool calls also branch off the main line.
 */
function withoutRewound(lines: readonly TranscriptFields[]): TranscriptFields[] {
  const lastPromptAfter = new Map(lines.filter(isPrompt).map((line) => [line.parentUuid, line]));
  const rewound = new Set<unknown>();
  for (const line of lines) {
    const isReplaced = line.parentUuid && isPrompt(line) && lastPromptAfter.get(line.parentUuid) !== line;
    if (isReplaced || rewound.has(line.parentUuid)) rewound.add(line.uuid);
  }
  return lines.filter(({ uuid }) => !rewound.has(uuid));
}
