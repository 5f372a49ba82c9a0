import type { Caller, Privacy } from '../base/index.ts';
import type { Redactor } from '../redact/index.ts';

/** The caller and the policy under which texts are sent to an embedder or a reranker. */
export interface SemanticUse {
  caller: Caller;
  privacy: Privacy;
  taskType: string;
  /** Every text is masked with this before a model sees it. */
  redact: Redactor;
}

export interface Embedder {
  /** Identifies the model. Vectors can be compared only if they have the same id. */
  readonly id: string;
  /** Whether the model runs on another machine. If so, it must not get localOnly content. */
  readonly remote: boolean;
  /** Up to this cosine, two texts count as unrelated. */
  readonly minSimilarity: number;
  /** Above this cosine, two texts count as related even if nothing else says so. */
  readonly closeSimilarity: number;
  /** The redactor with which `embed` masks each text. */
  readonly redact: Redactor;
  /** Returns a unit vector for each text. */
  embed(texts: readonly string[], kind: 'query' | 'passage'): Promise<Float32Array[]>;
}

export interface SemanticModels {
  embedder: Embedder;
  /**
   * Returns the log-odds that each text answers the query, from a local model. It is undefined if the config turns
   * reranking off.
   */
  rerank: ((query: string, texts: readonly string[]) => Promise<number[]>) | undefined;
}

export interface Semantic {
  /** Loads the models, or throws. Never await this or a model inside a transaction, which would block other writers. */
  modelsFor(use: SemanticUse): Promise<SemanticModels>;
  close(): Promise<void>;
}

/** The share of each kind of signal in a candidate's log-odds. */
export type ScoreParts = { lexical: number; embedding?: number; reranker?: number };

export const totalOf = ({ lexical, embedding = 0, reranker = 0 }: ScoreParts): number => lexical + embedding + reranker;
