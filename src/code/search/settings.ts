/** How far the indexing of a project has got. */
export interface IndexProgress {
  project: string;
  /** The number of files read so far, out of the `total` that are new or changed. */
  done: number;
  total: number;
}

/** What is needed to index one project. */
export interface IndexSettings {
  root: string;
  maxFileBytes: number;
  /** The key of `hashTerm`, which a worker thread needs to build its own hash function. */
  indexKey: Uint8Array;
  hashTerm(term: string): number;
  hashPath(path: string): number;
  onProgress: ((progress: IndexProgress) => void) | undefined;
}
