import { groupBy, inheritedBy, largest } from '../base/index.ts';
import { DAMAGED, markingDamage, type View } from '../ledger/index.ts';
import {
  closenessAmong,
  type Hit,
  labelled,
  prepareSemanticSearch,
  type Question,
  readQuestion,
  rerankBest,
  type ScoreParts,
  type SemanticModels,
  type SemanticUse,
  search,
  totalOf,
  withoutEverydayWords,
} from '../search/index.ts';
import { selectIn } from '../store/index.ts';
import { DOCUMENT_PASSAGES, labelOf, livePassages } from './indexing.ts';
import type { DocumentServices } from './model.ts';
import { relevanceTestFor, sharedWords } from './relevance.ts';
import { documentsOf, type LoadedPassage, nameHashOf, passagesById } from './rows.ts';

/** A passage that matches a question. */
export interface FoundPassage extends LoadedPassage {
  profile: string;
  /** How well the passage matches, from 0 to 1. */
  score: number;
  /** The question's terms that the passage contains, most distinctive first. */
  terms: string[];
  signals?: ScoreParts;
}

interface PassageQuery {
  text: string;
  limit: number;
  inProject: boolean;
  use: SemanticUse;
  markDamaged?: boolean | undefined;
}

type RankedPassage = Omit<FoundPassage, 'signals'> & { hits: Hit[] };

/** The weight of each signal in log-odds. They are the same as for memory items. */
const WEIGHTS = { lexical: 2.5, embedding: 2.5, reranker: 0.2 };
const RERANKED_CHARACTERS = 12_000;
const SCORE_SOFTENING = 3;
/** A passage that shares no word with the question must be at least this close in meaning, where 1 is the closest. */
const MIN_CLOSENESS = 0.5;

/** Finds the relevant passages in a profile's own and inherited documents, best first. */
export async function findPassages(
  { ledger, config, semantic }: Pick<DocumentServices, 'ledger' | 'config' | 'semantic'>,
  { text, limit, inProject, use, markDamaged }: PassageQuery,
): Promise<FoundPassage[]> {
  const own = use.caller.profile;
  const all = [own, ...inheritedBy(own, config)];
  // Checking for documents costs a round trip, so it is done only when it could save running the embedder. A keyword
  // search over no documents ends after one statement anyway.
  const areSearched = await Promise.all(all.map((profile) => !semantic || ledger.readTogether(profile, hasDocuments)));
  const profiles = all.filter((_, at) => areSearched[at]);
  if (profiles.length === 0) return [];
  const question = withoutEverydayWords(await readQuestion(text, { now: ledger.clock(), zone: 'UTC' }));
  if (question.subject.length === 0) return [];

  const models = await semantic?.modelsFor(use);
  const reaches = profiles.map((profile) => ({ profile, corpus: DOCUMENT_PASSAGES, scopes: undefined, markDamaged }));
  const widen = models && (await prepareSemanticSearch(ledger, models.embedder, text, reaches));
  const isRelevantMatch = relevanceTestFor(question, inProject);
  const findIn = async (profile: string): Promise<RankedPassage[]> => {
    const found = await ledger.readTogether(profile, async (view) => {
      const collection = livePassages(view);
      const byWords = await search(collection, text, { limit });
      const hits = groupBy(widen ? await widen(collection, byWords, { limit }) : byWords, ({ owner }) => owner);
      const passages = new Map(
        (await passagesById(markingDamage(view, { markDamaged }), [...hits.keys()])).map((one) => [one.owner, one]),
      );
      return [...hits].flatMap(([owner, own]): RankedPassage[] => {
        const passage = passages.get(owner);
        const terms = [...new Set(own.flatMap((hit) => hit.terms))];
        return passage ? [{ ...passage, profile, hits: own, terms, score: largest(own, ({ score }) => score) }] : [];
      });
    });
    // A damaged passage is always kept, because its relevance cannot be judged without its text.
    const relevant = found.filter((match) => [match.heading, match.text].includes(DAMAGED) || isRelevantMatch(match));
    const mayBeOverridden = profile !== own && relevant.length > 0;
    const visible = mayBeOverridden
      ? await ledger.readTogether(own, (view) => withoutOverridden(view, relevant))
      : relevant;
    return onCommonScale(question, visible);
  };
  const matches = (await Promise.all(profiles.map(findIn))).flat();
  const ranked = models ? await rankedByMeaning(models, text, matches) : matches.sort((a, b) => b.score - a.score);
  const best = ranked[0]?.score || 1;
  return ranked.slice(0, limit).map(({ hits: _, ...match }) => ({ ...match, score: match.score / best }));
}

const hasDocuments = async (view: View): Promise<boolean> =>
  (await documentsOf(view).where('status', '=', 'live').limit(1).execute()).length > 0;

/** Drops the inherited matches whose document has the same name as one of the profile's own, which overrides it. */
async function withoutOverridden(view: View, inherited: readonly RankedPassage[]): Promise<RankedPassage[]> {
  const hashOf = ({ name }: RankedPassage) => nameHashOf(view.profileServices, name);
  const rows = await selectIn(inherited.map(hashOf), (hashes) =>
    documentsOf(view).where('name_hash', 'in', hashes).where('status', '=', 'live').execute(),
  );
  const overridden = new Set(rows.map(({ name_hash }) => name_hash));
  return inherited.filter((match) => !overridden.has(hashOf(match)));
}

/**
 * Rescales one profile's scores so that profiles can be compared, since BM25 depends on each profile's own counts. The
 * top score becomes the largest number of words that any of the profile's matches shares with the question.
 */
function onCommonScale(question: Question, matches: readonly RankedPassage[]): RankedPassage[] {
  const best = largest(matches, ({ score }) => score) || 1;
  const words = largest(matches, ({ terms }) => sharedWords(question, terms)) || 1;
  return matches.map((match) => ({ ...match, score: (match.score / best) * words }));
}

async function rankedByMeaning(models: SemanticModels, query: string, matches: readonly RankedPassage[]) {
  const closeness = closenessAmong(matches.flatMap(({ hits }) => hits));
  const best = largest(matches, ({ score }) => score) || 1;
  const near = matches.filter(({ terms, hits }) => terms.length > 0 || largest(hits, closeness) >= MIN_CLOSENESS);
  const fused = near.map((match) => ({
    match,
    parts: {
      lexical: (WEIGHTS.lexical * match.score) / best,
      embedding: WEIGHTS.embedding * largest(match.hits, closeness),
    },
  }));
  const reranked = await rerankBest(models, fused, {
    query,
    textOf: ({ match }) => labelled(labelOf(match), match.text),
    characters: RERANKED_CHARACTERS,
    weight: WEIGHTS.reranker,
  });
  return reranked.map(({ match, parts }) => ({
    ...match,
    signals: parts,
    score: Math.exp(totalOf(parts) / SCORE_SOFTENING),
  }));
}
