import { dayWithWeekday, localDateOf, shortenQuery, splitWords, type TimeZone, termsOfWord } from '../../base/index.ts';
import { type Candidate, type Offer, type Source, type SourceRequest, semanticUseOf } from '../../context/index.ts';
import type { Ledger, View } from '../../ledger/index.ts';
import {
  type AddSemanticHits,
  type Corpus,
  excerptOf,
  prepareSemanticSearch,
  readQuestion,
  type Semantic,
  type SemanticModels,
} from '../../search/index.ts';
import type { NoteWriter } from '../compaction/notes.ts';
import { SessionCompactions } from '../compaction/of-session.ts';
import { projectScope, recallScopes, sessionScope, zoneOfMessage } from '../message-store.ts';
import { speakerOf } from '../model.ts';
import { sessionWithId } from '../session-store.ts';
import { withZone, zoneOf } from '../time-zone.ts';
import { messagesAnswering } from './answering.ts';
import { SPOKEN_MESSAGES, TOOL_RESULTS } from './corpora.ts';
import { gatherMessages, type RecalledMessage } from './gather.ts';
import { lastSession } from './last-session.ts';
import { rankByMeaning } from './rank-by-meaning.ts';
import { type RankedPassage, rankPassages } from './rank-passages.ts';
import { originOf, recentTurns, sizingFor } from './recent.ts';
import { withCaveat } from './reliability.ts';
import { inFirstPerson, speakersIn } from './speakers.ts';

const USUAL_MATCHES = 200;
const TOKENS_PER_MATCH = 80;
const MATCHES_FOR_SPEAKERS = 50;
const TURNS_AROUND = 2;
const RECALLED_SHARE = 0.03;
const MIN_RECALLED_TOKENS = 200;
/**
 * The range of positions that each message gets. It exceeds the number of passages in any message, so that only
 * passages of the same message count as adjacent.
 */
const POSITIONS_PER_MESSAGE = 10_000;
// Odds span many powers of ten. Dividing the log-odds by this spreads the scores over 0 to 1 without changing their
// order.
const SCORE_SOFTENING = 3;

/** The summarizer's notes, and the key of the digest that they were written for. */
interface WrittenNotes {
  key: string;
  notes: Awaited<ReturnType<NoteWriter>>;
}

export function sessionSource(
  ledger: Ledger,
  semantic: Semantic | undefined,
  { compact = false, writeNotes }: { compact?: boolean; writeNotes?: NoteWriter | undefined } = {},
): Source {
  const compactions = compact ? new SessionCompactions(writeNotes !== undefined) : undefined;

  /** Reads the task's session, and compacts it if it is too long. */
  async function historyOf(view: View, request: SourceRequest) {
    const { sessionId } = request.task;
    if (sessionId === null || request.hasHistory) return undefined;
    const [session, zone] = await Promise.all([sessionWithId(view, sessionId), zoneOf(view)]);
    const sizing = sizingFor(request, zone);
    // The session may not exist, because an application may use a session id of its own to scope trust.
    return session && { session, compaction: sizing && (await compactions?.of(view, session, sizing)) };
  }

  /**
   * Gets the summarizer's notes for the session's digest. It runs outside any transaction, because the call may take
   * long and is itself written to the ledger.
   */
  async function notesFor(request: SourceRequest): Promise<WrittenNotes | undefined> {
    const { caller, task } = request;
    if (!writeNotes || task.sessionId === null) return undefined;
    const digest = (await ledger.read(caller.profile, (view) => historyOf(view, request)))?.compaction?.digest;
    if (!digest?.key) return undefined;
    const policy = { sessionId: task.sessionId, project: task.project ?? undefined, privacy: task.privacy };
    return { key: digest.key, notes: await writeNotes(caller, digest.notesRequest(), policy) };
  }

  async function offerRecent(view: View, request: SourceRequest, written: WrittenNotes | undefined): Promise<Offer[]> {
    const history = await historyOf(view, request);
    if (!history) return [];
    const { session, compaction } = history;
    // The notes are dropped if the session was compacted again, or a message was erased, while the summarizer ran.
    const notes = written?.key === compaction?.digest.key ? written?.notes : undefined;
    return recentTurns(view, session, request, compaction, notes);
  }

  /** Finds the messages that may answer the task, and the last session if the task resumes it. */
  async function recall(request: SourceRequest, query: string, limit: number, zone: TimeZone) {
    const { task, caller, now } = request;
    const inProject = request.project !== undefined;
    const question = await readQuestion(query, { now, zone, inProject });
    const corpora = [SPOKEN_MESSAGES, ...(task.recallTools ? [TOOL_RESULTS] : [])];
    const models = question.subject.length > 0 ? await semantic?.modelsFor(semanticUseOf(request)) : undefined;
    const widen = models && (await prepareRecall(ledger, models, corpora, request));
    // Outside a project, a question with a period and no subject does not resume the last session. "What did I do
    // yesterday?" asks about that day.
    const mayResume = inProject || !question.period || question.subject.length > 0;
    const [found, resumed] = await ledger.readTogether(caller.profile, (view) => {
      const { project, scopes } = recallScopeOf(view, request);
      const collections = corpora.map(({ collectionOf }) => collectionOf(view));
      return Promise.all([
        messagesAnswering(view, collections, question, { scopes, limit, turns: TURNS_AROUND, widen, zone }),
        mayResume ? lastSession(view, request, project) : [],
      ]);
    });
    return { question, models, found, resumed };
  }

  return {
    name: 'sessions',
    needsFinalPolicy: semantic !== undefined,
    async offer(request) {
      const { task, caller, now } = request;
      const written = await notesFor(request);
      const readRecent = () => ledger.readTogether(caller.profile, (view) => offerRecent(view, request, written));
      if (!task.recall || task.summary === '') return task.sessionId === null ? [] : readRecent();

      const query = shortenQuery(task.summary);
      const limit = Math.max(USUAL_MATCHES, Math.ceil(task.maxTokens / TOKENS_PER_MATCH));
      const [[{ question, models, found, resumed }, zone], recent] = await Promise.all([
        withZone(ledger, caller.profile, query, (zone) => recall(request, query, limit, zone)),
        readRecent(),
      ]);
      const lexical = rankPassages(question, found).filter(
        ({ found }) => found.message.content.trim() !== task.summary,
      );
      const passages = models && found.length > 0 ? await rankByMeaning(models, task, found, lexical) : lexical;
      const zoneOfRow = (row: RecalledMessage['row']) => zoneOfMessage(ledger, row, zone);
      const offer = recalled(found, passages.slice(0, limit), { ...request, zoneOfRow });
      // Recalled text changes with each question and is never cached by the provider, so a compacted conversation gets
      // little of it.
      const maxTokens = recent[0]?.folded && Math.max(MIN_RECALLED_TOKENS, task.maxTokens * RECALLED_SHARE);
      return [
        { ...offer, maxTokens, candidates: [...resumed, ...offer.candidates], today: dayWithWeekday(now, zone) },
        ...recent,
      ];
    },
  };
}

/**
 * Lists the scopes that a task recalls from: its session, and its project. A task without a project uses its session's
 * project.
 */
function recallScopeOf(view: View, { task: { sessionId }, project: named, sessionProject }: SourceRequest) {
  const ofSession = named ? undefined : sessionProject;
  const project = named?.root ?? (ofSession ? view.projects.folderOf(ofSession) : null);
  const own = ofSession ? [null, ofSession].map(projectScope) : recallScopes(view, project);
  const scopes = [...own, ...(sessionId === null ? [] : [sessionScope(sessionId)])];
  return { project, scopes: [...new Set(scopes)] };
}

async function prepareRecall(
  ledger: Ledger,
  { embedder }: SemanticModels,
  corpora: readonly Corpus[],
  request: SourceRequest,
): Promise<AddSemanticHits> {
  const { profile } = request.caller;
  const question = shortenQuery(request.task.summary);
  const { scopes, speakers } = await ledger.read(profile, async (view) => {
    const { scopes } = recallScopeOf(view, request);
    const reach = { scopes, limit: MATCHES_FOR_SPEAKERS, turns: 0 };
    const best = await gatherMessages(view, [SPOKEN_MESSAGES.collectionOf(view)], question, reach);
    return { scopes, speakers: speakersIn(question, best) };
  });
  const reaches = corpora.map((corpus) => ({ profile, corpus, scopes }));
  return prepareSemanticSearch(ledger, embedder, inFirstPerson(question, speakers), reaches);
}

interface QuoteContext extends SourceRequest {
  zoneOfRow(row: RecalledMessage['row']): TimeZone;
}

function recalled(
  found: readonly RecalledMessage[],
  passages: readonly RankedPassage[],
  { task, redact, zoneOfRow }: QuoteContext,
): Offer {
  const wordOf = new Map(
    splitWords(shortenQuery(task.summary)).flatMap((word) => termsOfWord(word).map((term) => [term, word])),
  );
  const firstRow = new Map(found.toSorted((a, b) => b.row.id - a.row.id).map(({ row }) => [row.session_id, row]));
  const best = passages[0]?.odds ?? 0;

  const candidateOf = (run: readonly RankedPassage[], lead: RankedPassage): Candidate => {
    const { row, message } = lead.found;
    const date = localDateOf(row.created_at, zoneOfRow(row));
    const words = [...new Set(lead.hit?.terms.map((term) => wordOf.get(term) ?? term))].slice(0, 4);
    const wordless = reasonWithoutWords(lead);
    const place = firstRow.get(row.session_id) ?? row;
    return {
      ...originOf(message),
      heading: date,
      speaker: withCaveat(speakerOf(message), lead.found.caveat),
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
      if (members.length === 1 && members[0]) return members[0];
      const run = members.flatMap((member) => passageOf.get(member) ?? []);
      return candidateOf(
        run,
        run.reduce((a, b) => (b.odds > a.odds ? b : a)),
      );
    },
  };
}

function reasonWithoutWords({ found, hit, signals }: RankedPassage): string {
  if (hit?.similarity !== undefined) return 'is close in meaning';
  if (signals.instruction) return 'is a standing instruction';
  return found.isInPeriod ? 'belongs to the time that the task names' : 'stands beside a match';
}
