import type { Caller, Privacy } from '../base/index.ts';
import type { Redactor } from '../redact/index.ts';

/** On whose behalf texts go to the models, and under which rules. */
export interface SemanticUse {
  caller: Caller;
  privacy: Privacy;
  taskType: string;
  /** Every text passes it first. */
  redact: Redactor;
}

export interface Embedder {
  /** Vectors can be compared only where this is the same. */
  readonly id: string;
  /** localOnly content must be kept from it. */
  readonly remote: boolean;
  /** Up to this cosine, two texts count as unrelated. */
  readonly minSimilarity: number;
  /** Above this cosine, two texts count as related even if nothing else says so. */
  readonly closeSimilarity: number;
  /** What `embed` masks each text with. */
  readonly redact: Redactor;
  /** One vector of length 1 for each text. */
  embed(texts: readonly string[], kind: 'query' | 'passage'): Promise<Float32Array[]>;
}

export interface SemanticModels {
  embedder: Embedder;
  /** The log-odds that each text answers the query. It runs on this machine. Undefined if config turns it off. */
  rerank: ((query: string, texts: readonly string[]) => Promise<number[]>) | undefined;
}

export interface Semantic {
  /** Loads the models, or fails. Neither this nor a model may be waited for inside a transaction. */
  modelsFor(use: SemanticUse): Promise<SemanticModels>;
  close(): Promise<void>;
}

/** What each kind of signal adds to a candidate's log-odds. */
export type ScoreParts = { lexical: number; embedding?: number; reranker?: number };

export const totalOf = ({ lexical, embedding = 0, reranker = 0 }: ScoreParts): number => lexical + embedding + reranker;
