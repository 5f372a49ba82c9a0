import { isoTime, lowestTrust, o200k } from '../base/index.ts';
import { type Candidate, SUBAGENT } from '../context/index.ts';
import type { View } from '../ledger/index.ts';
import { selectIn } from '../store/index.ts';
import { rulesIn } from './highlights.ts';
import { MARKS, markedMessages } from './marks.ts';
import { messagesOf, projectScope } from './message-store.ts';
import { type RecalledMessage, readRecalled } from './recall/gather.ts';
import { standingInstructions } from './recall/instructions.ts';
import { policyOfSession, sessionsOf } from './session-store.ts';
import { ownWords } from './user-words.ts';

const MAX_MESSAGES = 40;
const MAX_RULE_LENGTH = 300;

export interface StandingRules {
  sentences: string[];
  candidate: Candidate;
}

/**
 * Quotes the rules that the user set in any session of a project. The latest rules that fit in `maxTokens` are kept.
 */
export async function standingRules(
  view: View,
  project: string,
  maxTokens: number,
): Promise<StandingRules | undefined> {
  const found = await messagesWithRules(view, project);
  const [latest] = found;
  const session = latest && (await sessionsOf(view).where('id', '=', latest.row.session_id).executeTakeFirst());
  if (!session) return undefined;
  const { redact, localOnly } = await policyOfSession(view, session);
  if (localOnly) return undefined;

  const kept = new Map<string, RecalledMessage>();
  let left = maxTokens;
  for (const one of found) {
    for (const rule of rulesIn(redact(ownWords(one.message.content)).text).reverse()) {
      const sentence = rule.replace(/\s+/g, ' ');
      if (kept.has(sentence) || sentence.length > MAX_RULE_LENGTH) continue;
      left -= o200k.count(lineOf(sentence, one));
      if (left >= 0) kept.set(sentence, one);
    }
  }
  const quoted = [...kept.values()].map(({ message }) => message);
  if (!quoted[0]) return undefined;
  return {
    sentences: [...kept.keys()],
    candidate: {
      kind: 'message',
      heading: "The user's standing rules (a later one overrules an earlier one)",
      text: [...kept]
        .reverse()
        .map(([sentence, one]) => lineOf(sentence, one))
        .join('\n'),
      score: 1,
      reason: 'what the user asked for in every session of this project',
      trust: lowestTrust(['agent', ...quoted.map(({ trust }) => trust)]),
      origin: { id: quoted[0].id, sessionId: quoted[0].sessionId },
      references: [...new Set(quoted.map(({ id }) => `message:${id}`))],
    },
  };
}

const lineOf = (sentence: string, { row }: RecalledMessage): string =>
  `Rule of ${isoTime(row.created_at).slice(0, 10)}: ${sentence}`;

/**
 * Finds a project's messages that set rules, latest first. Prompts to a subagent are excluded, because a model wrote
 * them.
 */
async function messagesWithRules(view: View, project: string): Promise<RecalledMessage[]> {
  const identities = view.projects.identitiesOf(project);
  const marked = await markedMessages(view).latestIn(identities.map(MARKS.rule), MAX_MESSAGES);
  // Messages recorded by earlier versions of Docket have no rule mark, so they are found by a search.
  const searched = await standingInstructions(view, identities.map(projectScope));
  const wanted = new Set([...marked.keys(), ...searched.map(({ row }) => row.id)]);
  const usable = messagesOf(view).where('erased_seq', 'is', null).where('stays', '=', 0);
  const rows = await selectIn(wanted, (ids) => usable.where('id', 'in', ids).execute());
  rows.sort((a, b) => b.created_at - a.created_at || b.id - a.id);
  return (await readRecalled(view, rows)).filter(
    ({ message }) => message.name !== SUBAGENT && message.trust !== 'external',
  );
}
