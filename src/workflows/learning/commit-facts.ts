/** Commits what was learned from one session: its facts, and the episodes that the `summarise` job later reads. */

import { type Config, firstLine, groupBy, localDateOf, type TimeZone } from '../../base/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { CONVERSATION_TAG, type Commit, type Edit, planEdits, submit } from '../../memory/index.ts';
import type { Message } from '../../sessions/index.ts';
import { ownWords } from '../../sessions/index.ts';

export interface LearnedEdit {
  key: string;
  edit: Edit;
}

const MAX_SENTENCES = 6;
const MIN_SENTENCE_LENGTH = 20;
const MAX_SENTENCE_LENGTH = 200;

/**
 * Commits learned facts, usually in one commit. A fact that changed within the session gets one commit for each value,
 * so that the earlier value is in the history. Under `by_source` review, a fact that needs review gets its own commit,
 * so that it does not delay the others.
 */
export async function commitFacts(
  journal: Journal,
  config: Config,
  message: string,
  learned: readonly LearnedEdit[],
): Promise<Commit[]> {
  const commit = async (edits: Edit[], dryRun = false) =>
    submit(journal, config, { ...(await planEdits(journal, config, { message, edits })), isLearned: true }, { dryRun });
  const byKey = [...groupBy(learned, ({ key }) => key).values()].map((own) => own.map(({ edit }) => edit));
  // When every commit needs review, two pending commits for one key would conflict, so only the last value is proposed.
  const histories = config.memory.review === 'required' ? byKey.map((own) => own.slice(-1)) : byKey;
  const commits: Commit[] = [];
  for (let round = Math.max(1, ...histories.map(({ length }) => length)); round > 0; round--) {
    const edits = histories.flatMap((own) => own.at(-round) ?? []);
    const waiting: Edit[] = [];
    if (config.memory.review === 'by_source' && edits.length > 1)
      for (const edit of edits) if ((await commit([edit], true)).status === 'quarantined') waiting.push(edit);
    for (const edit of waiting) commits.push(await commit([edit]));
    if (waiting.length === 0 || waiting.length < edits.length)
      commits.push(await commit(edits.filter((edit) => !waiting.includes(edit))));
  }
  return commits;
}

/**
 * Adds an episode for each day of the session. Episodes quote the user, so that they contain nothing that a model
 * invented.
 */
export async function commitEpisodes(
  journal: Journal,
  config: Config,
  messages: readonly Message[],
  { zoneOf, namespace }: { zoneOf(message: Message): TimeZone; namespace: string },
): Promise<void> {
  const userMessages = messages.filter(({ role }) => role === 'user');
  for (const ofDay of groupBy(userMessages, (message) =>
    localDateOf(Date.parse(message.createdAt), zoneOf(message)),
  ).values()) {
    const quotes = ofDay
      .flatMap(({ id, content }) => {
        const sentence = ownWords(content)
          .split(/(?<=[.!?])\s+|\n/)
          .find(({ length }) => length >= MIN_SENTENCE_LENGTH);
        return sentence ? { id, text: firstLine(sentence.trim(), MAX_SENTENCE_LENGTH) } : [];
      })
      .filter((_, at, all) => at % Math.ceil(all.length / MAX_SENTENCES) === 0);
    if (quotes.length === 0) continue;
    const edit: Edit = {
      op: 'insert',
      tier: 'episodic',
      title: 'What the user said',
      content: quotes.map(({ text }) => text).join('\n'),
      tags: [CONVERSATION_TAG],
      namespace,
      validFrom: ofDay[0]?.createdAt,
      derivedFrom: quotes.map(({ id }) => id),
    };
    const proposal = {
      ...(await planEdits(journal, config, { message: 'Note an episode', edits: [edit] })),
      kind: 'job' as const,
    };
    // An episode that would need review is skipped. That happens when it quotes a user's instructions, which the gates
    // flag.
    if ((await submit(journal, config, proposal, { dryRun: true })).status === 'committed')
      await submit(journal, config, proposal);
  }
}
