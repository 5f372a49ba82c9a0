import { groupBy, largest, weighSignals } from '../../base/index.ts';
import {
  closenessAmong,
  labelled,
  rerankBest,
  type ScoreParts,
  type SemanticModels,
  totalOf,
} from '../../search/index.ts';
import { messageId } from '../model.ts';
import type { RecalledMessage } from './gather.ts';
import { asksSomething, CUE_WEIGHTS, type RankedPassage } from './rank-passages.ts';

/**
 * The weights for the signals of rank-passages.ts, refitted for use beside the embedding signals. docs/benchmarks.md
 * has the method.
 */
const LEXICAL: RankedPassage['signals'] = {
  own: -0.4,
  message: 1.9,
  after: 0.1,
  twoAway: 0.4,
  session: 1.9,
  answers: 0.5,
  coverage: 0.6,
  jointCoverage: 1,
  otherSpeaker: -2.1,
  personal: 0.4,
  size: -0.5,
  share: 1.5,
  ...CUE_WEIGHTS,
};

const EMBEDDING = {
  /**
   * The weight of the passage's own similarity to the question. The other weights apply to the best similarity in its
   * message, in nearby turns and in its session.
   */
  own: 0.9,
  message: 0.9,
  after: 1.6,
  twoAway: 0.4,
  session: 0.9,
  answers: 0.8,
};

const RERANKER_WEIGHT = 0.1;
/**
 * The reranker reads about as much text as fits the budget, up to a limit that bounds its time. Reading twice as much
 * gained nothing.
 */
const RERANKED_CHARACTERS_PER_TOKEN = 4.5;
const MAX_RERANKED_CHARACTERS = 18_000;

/** Scores the passages again with the embedder's and the reranker's signals, and returns them best first. */
export async function rankByMeaning(
  models: SemanticModels,
  { summary, maxTokens }: { summary: string; maxTokens: number },
  found: readonly RecalledMessage[],
  passages: readonly RankedPassage[],
): Promise<RankedPassage[]> {
  const closeness = closenessAmong(found.flatMap(({ hits }) => hits));
  const ofMessage = (one: RecalledMessage | undefined): number => largest(one?.hits ?? [], closeness);
  const ofSession = new Map(
    [...groupBy(found, ({ row }) => row.session_id)].map(([id, own]) => [id, largest(own, ofMessage)]),
  );
  const byId = new Map(found.map((one) => [one.message.id, one]));
  const beside = ({ message }: RecalledMessage, step: number) =>
    byId.get(messageId(message.sessionId, message.seq + step));

  const fused = passages.map((passage): RankedPassage & { parts: ScoreParts } => {
    const [twoBefore, before, after, twoAfter] = [-2, -1, 1, 2].map((step) => beside(passage.found, step));
    const signals = {
      own: closeness(passage.hit),
      message: ofMessage(passage.found),
      after: ofMessage(after),
      twoAway: Math.max(ofMessage(twoBefore), ofMessage(twoAfter)),
      session: ofSession.get(passage.found.row.session_id) ?? 0,
      answers: asksSomething(before) ? ofMessage(before) : 0,
    };
    return {
      ...passage,
      parts: { lexical: weighSignals(passage.signals, LEXICAL), embedding: weighSignals(signals, EMBEDDING) },
    };
  });
  const reranked = await rerankBest(models, fused, {
    query: summary,
    textOf: ({ found: { message }, start, stop }) => labelled(message.name, message.content.slice(start, stop)),
    characters: Math.min(MAX_RERANKED_CHARACTERS, maxTokens * RERANKED_CHARACTERS_PER_TOKEN),
    weight: RERANKER_WEIGHT,
  });
  return reranked.map((passage) => ({ ...passage, odds: totalOf(passage.parts) }));
}
