import { existsSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { allPages, DocketError, once, readTextFile } from '../base/index.ts';
import type { MemoryApi } from '../memory/index.ts';
import type { Message, SessionsApi } from '../sessions/index.ts';
import type { Evidence } from './score.ts';
import type { Expectations } from './suite.ts';

/** The parts of a client that are needed to look up expected evidence. */
export interface EvidenceStores {
  memory: Pick<MemoryApi, 'item' | 'items'>;
  sessions: Pick<SessionsApi, 'messages'>;
}

export interface ExpectedEvidence {
  kind: 'file' | 'item' | 'message' | 'text';
  /** The expectation as it is written in the question. */
  name: string;
  evidence: Evidence;
}

/**
 * Creates a function that looks up the evidence that a question expects. A name that matches nothing is an error, so
 * that a typo is not scored as a miss.
 */
export function evidenceFinder({ memory, sessions }: EvidenceStores) {
  const liveItems = once(() => allPages((cursor) => memory.items({ cursor, limit: 1000 })));
  const messagesBySession = new Map<string, Message[]>();

  async function itemEvidence(name: string): Promise<Evidence> {
    const keyed = (await liveItems()).filter(({ key }) => key === name);
    if (keyed.length > 1) {
      throw new DocketError('invalid_input', `${keyed.length} items have the key "${name}"`, { hint: 'Give the id.' });
    }
    const { id, content } = keyed[0] ?? (await memory.item(name));
    return { id, text: content };
  }

  async function messageEvidence(name: string): Promise<Evidence> {
    const [, session, seq] = /^(.+):(\d+)$/.exec(name) ?? [];
    if (!session) throw new DocketError('invalid_input', `"${name}" is not a message's id, which is SESSION:NUMBER`);
    const messages =
      messagesBySession.get(session) ??
      (await allPages((cursor) => sessions.messages(session, { cursor, limit: 1000 })));
    messagesBySession.set(session, messages);
    const message = messages.find((one) => one.seq === Number(seq));
    if (!message || message.erased) throw new DocketError('not_found', `There is no message ${name}`);
    return { id: message.id, text: message.content };
  }

  return async (
    { files, items, messages, texts }: Expectations,
    project: string | null,
  ): Promise<ExpectedEvidence[]> => {
    const expected = files.map(
      (name): ExpectedEvidence => ({ kind: 'file', name, evidence: fileEvidence(name, project) }),
    );
    for (const name of items) expected.push({ kind: 'item', name, evidence: await itemEvidence(name) });
    for (const name of messages) expected.push({ kind: 'message', name, evidence: await messageEvidence(name) });
    for (const name of texts) expected.push({ kind: 'text', name, evidence: { text: name } });
    return expected;
  };
}

function fileEvidence(name: string, project: string | null): Evidence {
  if (project === null) {
    throw new DocketError('invalid_input', `The file ${name} is expected, but the task has no project`, {
      hint: 'Add task: { project: FOLDER }.',
    });
  }
  const [, written = name, from, to = from] = /^(.+):(\d+)(?:-(\d+))?$/.exec(name) ?? [];
  const path = posix.normalize(written.replaceAll('\\', '/'));
  const isInside = !posix.isAbsolute(path) && !path.startsWith('../');
  if (!isInside || !existsSync(join(project, path)) || !statSync(join(project, path)).isFile()) {
    throw new DocketError('not_found', `The project has no file ${written}`, {
      hint: `Paths are relative to ${project}.`,
    });
  }
  if (from === undefined) return { path };

  const all = readTextFile(join(project, path)).replace(/\n$/, '').split('\n');
  const [first, last] = [Number(from), Number(to)];
  if (first < 1 || last < first || last > all.length) {
    throw new DocketError('invalid_input', `${name} is not a range within the file's ${all.length} lines`);
  }
  // Blank lines are not expected, because a packet leaves out those between symbols.
  const lines = all.slice(first - 1, last).flatMap((text, at) => (text.trim() ? { number: first + at, text } : []));
  if (lines.length === 0) throw new DocketError('invalid_input', `${name} has only blank lines`);
  return { path, lines };
}
