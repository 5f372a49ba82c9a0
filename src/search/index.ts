export { auditCollection } from './audit.ts';
export { type AddSemanticHits, closenessAmong, prepareSemanticSearch } from './by-meaning.ts';
export { Collection, clearIndex, dropVectors, purgeIndex, type Searchable } from './collection.ts';
export { countAhead } from './counted-ahead.ts';
export { datesIn, type LocalTime } from './dates.ts';
export { plainWords, whyUngrounded, withoutAddedNames } from './grounding.ts';
export { excerptOf, type PassageRange, passagesOf, withWholeSecrets } from './passages.ts';
export {
  isRelevant,
  maySpeakOfTime,
  type Question,
  readQuestion,
  speaksOfPast,
  withoutEverydayWords,
} from './question.ts';
export { withRelatedWords } from './related-words.ts';
export { rerankBest } from './rerank.ts';
export { type Hit, search } from './search.ts';
export {
  type Embedder,
  type ScoreParts,
  type Semantic,
  type SemanticModels,
  type SemanticUse,
  totalOf,
} from './semantic.ts';
export { tokensOf } from './term-vector.ts';
export { type Corpus, type Embeddable, embedMissing, labelled } from './vectors.ts';
export { otherForms } from './word-forms.ts';
export { isDayOrMonth, isFraming, isInVocabulary, vocabularyOf, type Word, wordsOf } from './wording.ts';
