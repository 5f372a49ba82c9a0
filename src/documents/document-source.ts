import { shortenQuery, splitWords, termsOfWord } from '../base/index.ts';
import { type Candidate, DOCUMENTS_SECTION, type Exclusion, type Source, semanticUseOf } from '../context/index.ts';
import { type FoundPassage, findPassages } from './find-passages.ts';
import { citationOf, type DocumentServices, documentReference } from './model.ts';

/** The default number of passages to consider. Later matches are mostly noise, so only a large budget looks at more. */
const DEFAULT_CANDIDATES = 40;
const TOKENS_PER_CANDIDATE = 250;
/** A passage with less than this share of the best score is only included if the task asks to fill the budget. */
const MIN_SHARE_OF_BEST = 0.35;
const WORDS_IN_REASON = 4;

/**
 * Creates the source that offers passages of documents. It uses only the public fields of `Source`, so a user's own
 * source can do everything that this one does.
 */
export function documentSource(services: Pick<DocumentServices, 'ledger' | 'config' | 'semantic'>): Source {
  return {
    name: DOCUMENTS_SECTION,
    needsFinalPolicy: services.semantic !== undefined,
    async offer(request) {
      const { task, caller } = request;
      if (!(task.documents ?? task.memory)) return [];
      const text = shortenQuery(task.summary);
      const found = await findPassages(services, {
        text,
        limit: Math.max(DEFAULT_CANDIDATES, Math.ceil(task.maxTokens / TOKENS_PER_CANDIDATE)),
        inProject: task.project !== null,
        use: semanticUseOf(request),
      });
      if (found.length === 0) return [];
      const wordOf = new Map(splitWords(text).flatMap((word) => termsOfWord(word).map((term) => [term, word])));
      // The best score is taken only from passages that the task may see, so that a hidden passage cannot make the
      // others fall below the threshold.
      const best = found.find(({ localOnly }) => task.local || !localOnly)?.score ?? 0;
      const isWeak = ({ score }: FoundPassage) => !task.fill && score < best * MIN_SHARE_OF_BEST;
      return {
        candidates: found
          .filter((one) => !isWeak(one))
          .map((one) => candidateOf(one, reasonFor(one, wordOf, caller.profile))),
        excluded: found.filter(isWeak).map(exclusionOf),
      };
    },
  };
}

const originOf = ({ documentId: id, version, page, profile }: FoundPassage) => ({
  id,
  version,
  profile,
  ...(page && { page }),
});

function candidateOf(passage: FoundPassage, reason: string): Candidate {
  const { documentId, name, version, heading, position, text, score, signals, trust, localOnly } = passage;
  return {
    kind: 'document',
    heading: citationOf(passage),
    text,
    score,
    signals,
    reason,
    trust,
    localOnly,
    origin: { ...originOf(passage), name, ...(heading && { heading }) },
    references: [documentReference(documentId), documentReference(documentId, version)],
    group: { key: documentId, position },
  };
}

const exclusionOf = (passage: FoundPassage): Exclusion => ({
  kind: 'document',
  ...originOf(passage),
  reason: 'low_relevance',
  detail: 'other passages match far better',
});

function reasonFor({ terms, profile }: FoundPassage, wordOf: ReadonlyMap<string, string>, ownProfile: string): string {
  const words = [...new Set(terms.map((term) => wordOf.get(term) ?? term))].slice(0, WORDS_IN_REASON);
  const reason = words.length > 0 ? `matches ${words.join(', ')}` : 'is close in meaning';
  return profile === ownProfile ? reason : `${reason}; inherited from ${profile}`;
}
