// A mark is a tag on a message. Marks let a summary or a file's history find the few messages that it needs, however
// long the sessions are. They are stored as scopes in the search index, so they are keyed hashes and are removed when
// their message is erased.
import type { View } from '../ledger/index.ts';
import { Collection } from '../search/index.ts';
import { decisionsIn, rulesIn, setsPlan } from './highlights.ts';
import type { Message } from './model.ts';

export const markedMessages = (view: View): Collection => new Collection(view, 'message-marks');

export const MARKS = {
  read: (path: string) => `read ${path}`,
  changed: (path: string) => `changed ${path}`,
  /** Marks a message in which the user sets a rule. `project` is the identity of the session's project. */
  rule: (project: string) => `rule of ${project}`,
  /** Marks a message of one session that makes a decision, changes a file or sets the plan. */
  inSession: (kind: 'decision' | 'change' | 'plan', sessionId: string) => `${kind} in ${sessionId}`,
};

export const filesOf = ({ usedSources }: Pick<Message, 'usedSources'>): string[] =>
  usedSources.flatMap((source) => (source.type === 'file' ? source.path : []));

/** Returns the marks for a message. `spoken` is its text without anything that a coding agent injected. */
export function marksOf(
  message: Message,
  spoken: string,
  changedFiles: readonly string[],
  project: string | null,
): string[] {
  const { role, sessionId, toolCalls } = message;
  if (role === 'tool') return [];
  const kinds = [
    decisionsIn(role, spoken).length > 0 && 'decision',
    changedFiles.length > 0 && 'change',
    toolCalls.some(setsPlan) && 'plan',
  ] as const;
  return [
    ...filesOf(message).map((path) => (changedFiles.includes(path) ? MARKS.changed : MARKS.read)(path)),
    ...(project !== null && role === 'user' && rulesIn(spoken).length > 0 ? [MARKS.rule(project)] : []),
    ...kinds.flatMap((kind) => (kind ? MARKS.inSession(kind, sessionId) : [])),
  ];
}
