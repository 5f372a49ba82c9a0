import { isoDate, queryIn, splitWords, termsOfWord } from '../../base/index.ts';
import { type Candidate, type Offer, type Source, type SourceRequest, semanticUseOf } from '../../context/index.ts';
import type { Ledger, View } from '../../ledger/index.ts';
import {
  type Corpus,
  excerptOf,
  prepareWidening,
  type Semantic,
  type SemanticModels,
  type Widen,
} from '../../search/index.ts';
import { projectScope, recallScopes, sessionScope } from '../message-store.ts';
import { speakerOf } from '../model.ts';
import { sessionsOf } from '../session-store.ts';
import { SPOKEN_MESSAGES, TOOL_RESULTS } from './corpora.ts';
import { type Found, gatherMessages } from './gather.ts';
import { lastSession } from './last-session.ts';
import { rankByMeaning } from './rank-by-meaning.ts';
import { type RankedPassage, rankPassages } from './rank-passages.ts';
import { originOf, recentTurns } from './recent.ts';
import { inFirstPerson, speakersIn } from './speakers.ts';

const USUAL_MATCHES = 200;
const TOKENS_PER_MATCH = 80;
const MATCHES_FOR_SPEAKERS = 50;
const TURNS_AROUND = 2;
/** More than a message can have, so that only passages of one message count as neighbours. */
const POSITIONS_PER_MESSAGE = 10_000;
// Odds span many powers of ten. This spreads them over 0 to 1 without changing their order.
const SCORE_SOFTENING = 3;

export function sessionSource(ledger: Ledger, semantic: Semantic | undefined): Source {
  return {
    name: 'sessions',
    needsFinalPolicy: semantic !== undefined,
    async offer(request) {
      const { task, caller } = request;
      const recalls = task.recall && task.summary !== '';
      const question = queryIn(task.summary);
      const corpora = [SPOKEN_MESSAGES, ...(task.recallTools ? [TOOL_RESULTS] : [])];
      const limit = Math.max(USUAL_MATCHES, Math.ceil(task.maxTokens / TOKENS_PER_MATCH));

      const models = recalls ? await semantic?.modelsFor(semanticUseOf(request)) : undefined;
      const widen = models && (await prepareRecall(ledger, models, corpora, request));
      const { found, resumed, recent } = await ledger.read(caller.profile, async (view) => {
        const { session, project, scopes } = await placeOf(view, request);
        const collections = corpora.map(({ collectionOf }) => collectionOf(view));
        const reach = { scopes, limit, turns: TURNS_AROUND, widen };
        return {
          found: recalls ? await gatherMessages(view, collections, question, reach) : undefined,
          resumed: recalls ? await lastSession(view, request, project) : [],
          recent: session ? await recentTurns(view, session.id, request) : [],
        };
      });
      if (!found) return recent;

      const lexical = rankPassages(question, found).filter(
        ({ found }) => found.message.content.trim() !== task.summary,
      );
      const passages = models ? await rankByMeaning(models, task, found, lexical) : lexical;
      const offer = recalled(found, passages.slice(0, limit), request);
      return [{ ...offer, candidates: [...resumed, ...offer.candidates] }, ...recent];
    },
  };
}

async function placeOf(view: View, request: SourceRequest) {
  const { sessionId } = request.task;
  // A session id need not be one of Docket's: an application may use its own, to scope trust.
  const session =
    sessionId === null ? undefined : await sessionsOf(view).where('id', '=', sessionId).executeTakeFirst();
  const project = request.project?.root ?? (session?.project ? view.projects.folderOf(session.project) : null);
  const own =
    request.project || !session?.project ? recallScopes(view, project) : [null, session.project].map(projectScope);
  const scopes = [...own, ...(session ? [sessionScope(session.id)] : [])];
  return { session, project, scopes: [...new Set(scopes)] };
}

async function prepareRecall(
  ledger: Ledger,
  { embedder }: SemanticModels,
  corpora: readonly Corpus[],
  request: SourceRequest,
): Promise<Widen> {
  const { profile } = request.caller;
  const question = queryIn(request.task.summary);
  const { scopes, speakers } = await ledger.read(profile, async (view) => {
    const { scopes } = await placeOf(view, request);
    const reach = { scopes, limit: MATCHES_FOR_SPEAKERS, turns: 0 };
    const best = await gatherMessages(view, [SPOKEN_MESSAGES.collectionOf(view)], question, reach);
    return { scopes, speakers: speakersIn(question, best) };
  });
  const reaches = corpora.map((corpus) => ({ profile, corpus, scopes }));
  return prepareWidening(ledger, embedder, inFirstPerson(question, speakers), reaches);
}

function recalled(found: readonly Found[], passages: readonly RankedPassage[], { task, redact }: SourceRequest): Offer {
  const wordOf = new Map(
    splitWords(queryIn(task.summary)).flatMap((word) => termsOfWord(word).map((term) => [term, word])),
  );
  const firstRow = new Map(found.toSorted((a, b) => b.row.id - a.row.id).map(({ row }) => [row.session_id, row]));
  const best = passages[0]?.odds ?? 0;

  const candidateOf = (run: readonly RankedPassage[], lead: RankedPassage): Candidate => {
    const { row, message } = lead.found;
    const date = isoDate(row.created_at);
    const words = [...new Set(lead.hit?.terms.map((term) => wordOf.get(term) ?? term))].slice(0, 4);
    const wordless = lead.hit?.similarity === undefined ? 'stands beside a match' : 'is close in meaning';
    const place = firstRow.get(row.session_id) ?? row;
    return {
      ...originOf(message),
      heading: date,
      speaker: speakerOf(message),
      coveredBy: message.id,
      text: excerptOf(message.content, run, redact).trim(),
      score: Math.exp((lead.odds - best) / SCORE_SOFTENING),
      signals: lead.parts,
      reason: words.length > 0 ? `matches ${words.join(', ')}` : wordless,
      group: {
        key: `${row.session_id} ${date}`,
        position: row.number * POSITIONS_PER_MESSAGE + lead.index,
        order: Date.parse(date) + place.id / 1e3,
      },
    };
  };
  const passageOf = new Map(passages.map((passage) => [candidateOf([passage], passage), passage]));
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
