import { isoDate, splitWords, termsOfWord } from '../../base/index.ts';
import type { Candidate, Offer, Source, SourceRequest } from '../../context/index.ts';
import type { Ledger, View } from '../../ledger/index.ts';
import { excerptOf } from '../../search/index.ts';
import { projectScope, sessionScope, spokenMessages, toolResults } from '../message-store.ts';
import { speakerOf } from '../model.ts';
import { sessionsOf } from '../session-store.ts';
import { gatherMessages } from './gather.ts';
import { type RankedPassage, rankPassages } from './rank-passages.ts';
import { originOf, recentTurns } from './recent.ts';

const USUAL_MATCHES = 200;
const TOKENS_PER_MATCH = 80;
const TURNS_AROUND = 2;
/** More than a message can have, so that only passages of one message count as neighbours. */
const POSITIONS_PER_MESSAGE = 10_000;
// Odds span many powers of ten. This spreads them over 0 to 1 without changing their order.
const SCORE_SOFTENING = 3;

export function sessionSource(ledger: Ledger): Source {
  return {
    name: 'sessions',
    offer: (request) =>
      ledger.read(request.caller.profile, async (view) => {
        const { sessionId, recall, summary } = request.task;
        // A session id need not be one of Docket's: an application may use its own, to scope trust.
        const session =
          sessionId === null ? undefined : await sessionsOf(view).where('id', '=', sessionId).executeTakeFirst();
        const project = request.project?.identity ?? session?.project ?? null;
        const scopes = [projectScope(null), projectScope(project), ...(session ? [sessionScope(session.id)] : [])];
        return [
          ...(recall && summary ? [await recalled(view, [...new Set(scopes)], request)] : []),
          ...(session ? await recentTurns(view, session.id, request) : []),
        ];
      }),
  };
}

async function recalled(view: View, scopes: string[], { task }: SourceRequest): Promise<Offer> {
  const collections = [spokenMessages(view), ...(task.recallTools ? [toolResults(view)] : [])];
  const limit = Math.max(USUAL_MATCHES, Math.ceil(task.maxTokens / TOKENS_PER_MATCH));
  const found = await gatherMessages(view, collections, task.summary, { scopes, limit, turns: TURNS_AROUND });
  const passages = rankPassages(task.summary, found).filter(
    ({ found }) => found.message.content.trim() !== task.summary,
  );
  const wordOf = new Map(splitWords(task.summary).flatMap((word) => termsOfWord(word).map((term) => [term, word])));
  const firstRow = new Map(found.toSorted((a, b) => b.row.id - a.row.id).map(({ row }) => [row.session_id, row]));
  const best = passages[0]?.odds ?? 0;

  const candidateOf = (run: readonly RankedPassage[], lead: RankedPassage): Candidate => {
    const { row, message } = lead.found;
    const date = isoDate(row.created_at);
    const words = [...new Set(lead.hit?.terms.map((term) => wordOf.get(term) ?? term))].slice(0, 4);
    const place = firstRow.get(row.session_id) ?? row;
    return {
      ...{ ...originOf(message), heading: date, speaker: speakerOf(message), coveredBy: message.id },
      text: excerptOf(message.content, run).trim(),
      score: Math.exp((lead.odds - best) / SCORE_SOFTENING),
      reason: words.length > 0 ? `matches ${words.join(', ')}` : 'stands beside a match',
      group: {
        key: `${row.session_id} ${date}`,
        position: row.number * POSITIONS_PER_MESSAGE + lead.index,
        order: Date.parse(date) + place.id / 1e3,
      },
    };
  };
  const passageOf = new Map(passages.slice(0, limit).map((passage) => [candidateOf([passage], passage), passage]));
  return {
    section: 'recalled',
    candidates: [...passageOf.keys()],
    merge(members) {
      const run = members.flatMap((member) => passageOf.get(member) ?? []);
      return candidateOf(
        run,
        run.reduce((a, b) => (b.odds > a.odds ? b : a)),
      );
    },
  };
}
