/** Ranks the passages of a profile's own and inherited documents for a question. */
import { groupBy, largest } from '../base/index.ts';
import { DAMAGED, markingDamage, type View } from '../ledger/index.ts';
import { inheritedBy } from '../memory/index.ts';
import {
  closenessAmong,
  type Hit,
  labelled,
  prepareWidening,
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
import type { Services } from './model.ts';
import { floorFor, sharedWords } from './relevance.ts';
import { documentsOf, nameHashOf, passagesById, type ReadPassage } from './rows.ts';

export interface Found extends ReadPassage {
  profile: string;
  /** From 0 to 1. */
  score: number;
  /** The question's terms that it has, the most telling first. */
  terms: string[];
  signals?: ScoreParts;
}

interface Inquiry {
  text: string;
  limit: number;
  inProject: boolean;
  use: SemanticUse;
  markDamaged?: boolean | undefined;
}

type Match = Omit<Found, 'signals'> & { hits: Hit[] };

/** In log-odds, and the same as for memory items. */
const WEIGHTS = { lexical: 2.5, embedding: 2.5, reranker: 0.2 };
const RERANKED_CHARACTERS = 12_000;
const SCORE_SOFTENING = 3;
/** A passage that shares no word with the question must be at least this close, where 1 is the closest of all. */
const LEAST_CLOSENESS = 0.5;

/** Gives the passages that pass the relevance floor, best first. */
export async function findPassages(
  { ledger, config, semantic }: Pick<Services, 'ledger' | 'config' | 'semantic'>,
  { text, limit, inProject, use, markDamaged }: Inquiry,
): Promise<Found[]> {
  const own = use.caller.profile;
  const profiles: string[] = [];
  // Only the embedder is worth a round trip to avoid. A search by words ends after its first statement if there is nothing.
  for (const profile of [own, ...inheritedBy(own, config)])
    if (!semantic || (await ledger.readTogether(profile, hasDocuments))) profiles.push(profile);
  if (profiles.length === 0) return [];
  const question = withoutEverydayWords(await readQuestion(text, { now: ledger.clock(), zone: 'UTC' }));
  if (question.subject.length === 0) return [];

  const models = await semantic?.modelsFor(use);
  const reaches = profiles.map((profile) => ({ profile, corpus: DOCUMENT_PASSAGES, scopes: undefined, markDamaged }));
  const widen = models && (await prepareWidening(ledger, models.embedder, text, reaches));
  const passesFloor = floorFor(question, inProject);
  const matches: Match[] = [];
  for (const profile of profiles) {
    const found = await ledger.readTogether(profile, async (view) => {
      const collection = livePassages(view);
      const byWords = await search(collection, text, { limit });
      const hits = groupBy(widen ? await widen(collection, byWords, { limit }) : byWords, ({ owner }) => owner);
      const passages = new Map(
        (await passagesById(markingDamage(view, { markDamaged }), [...hits.keys()])).map((one) => [one.owner, one]),
      );
      return [...hits].flatMap(([owner, own]): Match[] => {
        const passage = passages.get(owner);
        const terms = [...new Set(own.flatMap((hit) => hit.terms))];
        return passage ? [{ ...passage, profile, hits: own, terms, score: largest(own, ({ score }) => score) }] : [];
      });
    });
    // The floor cannot judge a damaged passage, so it is kept.
    const relevant = found.filter((match) => [match.heading, match.text].includes(DAMAGED) || passesFloor(match));
    const visible = profile === own ? relevant : await ledger.read(own, (view) => withoutOverridden(view, relevant));
    matches.push(...onCommonScale(question, visible));
  }
  const ranked = models ? await rankedByMeaning(models, text, matches) : matches.sort((a, b) => b.score - a.score);
  const best = ranked[0]?.score || 1;
  return ranked.slice(0, limit).map(({ hits: _, ...match }) => ({ ...match, score: match.score / best }));
}

const hasDocuments = async (view: View): Promise<boolean> =>
  (await documentsOf(view).where('status', '=', 'live').limit(1).execute()).length > 0;

/** A profile's own document takes the place of an inherited one of the same name. */
async function withoutOverridden(view: View, inherited: readonly Match[]): Promise<Match[]> {
  const hashOf = ({ name }: Match) => nameHashOf(view.kit, name);
  const rows = await selectIn(inherited.map(hashOf), (hashes) =>
    documentsOf(view).where('name_hash', 'in', hashes).where('status', '=', 'live').execute(),
  );
  const overridden = new Set(rows.map(({ name_hash }) => name_hash));
  return inherited.filter((match) => !overridden.has(hashOf(match)));
}

/** BM25 depends on a profile's own counts. So a profile's best match scores the most words that any of its matches shares. */
function onCommonScale(question: Question, matches: readonly Match[]): Match[] {
  const best = largest(matches, ({ score }) => score) || 1;
  const words = largest(matches, ({ terms }) => sharedWords(question, terms)) || 1;
  return matches.map((match) => ({ ...match, score: (match.score / best) * words }));
}

async function rankedByMeaning(models: SemanticModels, query: string, matches: readonly Match[]) {
  const closeness = closenessAmong(matches.flatMap(({ hits }) => hits));
  const best = largest(matches, ({ score }) => score) || 1;
  const near = matches.filter(({ terms, hits }) => terms.length > 0 || largest(hits, closeness) >= LEAST_CLOSENESS);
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
