import { increment, inverseFrequency, once, sum, termWeight } from '../../base/index.ts';

/** A commit as it is cached. Terms and files are keyed hashes, as in the index. */
export interface PastCommit {
  /** The first 13 hex digits of the commit's id, as a number. */
  key: number;
  terms: Float64Array;
  files: Float64Array;
}

export interface SimilarCommit {
  commit: PastCommit;
  score: number;
  /** The share of the task's term weight that the message contains, from 0 to 1. */
  coverage: number;
}

/** A weight for each file, by the file's key in the index. */
export type FileWeights = Map<number, number>;

interface WeightedTerm {
  term: string;
  emphasis: number;
}

/** The emphasis of each search term by its hash, and the commits whose messages contain some of the terms. */
interface CommitSearch {
  emphasisOf: Map<number, number>;
  matches: { commit: PastCommit; hits: number[] }[];
}

const VOTING_COMMITS = 30;
/** This many commits are added to each file's count, so that a single shared commit does not link two files. */
const PRIOR_COMMITS = 2;
const LOW_BITS = 0xfff;

/** A repository's latest commits, searchable by message and by file. It is empty for a folder without git. */
export class History {
  /** The commits, newest first. */
  readonly commits: readonly PastCommit[];
  readonly head: string | undefined;
  readonly isShallow: boolean;
  /** Git's error message, if the log could not be read. */
  readonly failure: string | undefined;
  readonly #hashTerm: (term: string) => number;

  constructor(
    commits: readonly PastCommit[],
    { hashTerm }: { hashTerm(term: string): number },
    { head, isShallow = false, failure }: { head?: string; isShallow?: boolean; failure?: string } = {},
  ) {
    this.commits = commits;
    this.head = head;
    this.isShallow = isShallow;
    this.failure = failure;
    this.#hashTerm = hashTerm;
  }

  /** Ranks the commits by BM25 of their messages, best first. */
  similarTo(terms: readonly WeightedTerm[]): SimilarCommit[] {
    return this.#ranked(this.#search(terms));
  }

  /** Weighs the files that commits with these terms changed, in two ways: see `#votes` and `#associated`. */
  filesFor(terms: readonly WeightedTerm[]): { votes: FileWeights; associated: FileWeights } {
    const search = this.#search(terms);
    return { votes: this.#votes(search), associated: this.#associated(search) };
  }

  #ranked({ emphasisOf, matches }: CommitSearch): SimilarCommit[] {
    const { commits } = this;
    const withTerm = new Map<number, number>();
    for (const { hits } of matches) for (const hash of hits) increment(withTerm, hash);
    const weightOf = (hash: number): number =>
      (emphasisOf.get(hash) ?? 0) * inverseFrequency(commits.length, withTerm.get(hash) ?? 0);
    const whole = sum(emphasisOf.keys(), weightOf);
    const averageLength = sum(commits, (commit) => commit.terms.length) / commits.length;
    return matches
      .map(({ commit, hits }) => {
        const weight = sum(hits, weightOf);
        return { commit, score: weight * termWeight(1, commit.terms.length / averageLength), coverage: weight / whole };
      })
      .sort((a, b) => b.score - a.score);
  }

  /** Lets the commits whose messages match best vote for their files. The votes add up to 1 at most. */
  #votes(search: CommitSearch): FileWeights {
    const voters = this.#ranked(search)
      .filter(({ commit }) => commit.files.length > 0)
      .slice(0, VOTING_COMMITS);
    const total = sum(voters, ({ score }) => score ** 3);
    const votes: FileWeights = new Map();
    for (const { commit, score } of voters) {
      for (const file of commit.files) increment(votes, file, score ** 3 / total / Math.sqrt(commit.files.length));
    }
    return votes;
  }

  /** Sums, over the terms, the probability that a commit whose message contains the term changes each file. */
  #associated({ emphasisOf, matches }: CommitSearch): FileWeights {
    const commitsWith = new Map<number, PastCommit[]>();
    for (const { commit, hits } of matches) {
      for (const hash of commit.files.length > 0 ? hits : []) {
        commitsWith.get(hash)?.push(commit) ?? commitsWith.set(hash, [commit]);
      }
    }
    const chances: FileWeights = new Map();
    for (const [hash, commits] of commitsWith) {
      const weight = (emphasisOf.get(hash) ?? 0) * inverseFrequency(this.commits.length, commits.length);
      for (const { files } of commits) {
        for (const file of files)
          increment(chances, file, weight / (commits.length + PRIOR_COMMITS) / Math.sqrt(files.length));
      }
    }
    return chances;
  }

  /**
   * Returns a function that computes a file's share of the commits. A commit counts half when it is `halfLife` commits
   * old.
   */
  changeRates(halfLife: number): (file: number) => number {
    const decay = 0.5 ** (1 / halfLife);
    const weights = new Float64Array(this.commits.length);
    weights[0] = (1 - decay) / (1 - decay ** weights.length);
    for (let age = 1; age < weights.length; age++) weights[age] = (weights[age - 1] ?? 0) * decay;
    return (file) => sum(this.#agesByFile().get(file) ?? [], (age) => weights[age] ?? 0);
  }

  /** Returns, for each other file, the probability that a commit to one of the weighted files also changes it. */
  changedWith(weights: FileWeights): FileWeights {
    const chances: FileWeights = new Map();
    for (const [seed, weight] of weights) {
      const commits = this.commitsTo(seed);
      for (const { files } of commits) {
        for (const file of files)
          if (file !== seed) increment(chances, file, weight / (commits.length + PRIOR_COMMITS));
      }
    }
    return chances;
  }

  commitsTo(file: number): readonly PastCommit[] {
    return (
      this.#agesByFile()
        .get(file)
        ?.flatMap((age) => this.commits[age] ?? []) ?? []
    );
  }

  #search(terms: readonly WeightedTerm[]): CommitSearch {
    const emphasisOf = new Map(terms.map(({ term, emphasis }) => [this.#hashTerm(term), emphasis]));
    return { emphasisOf, matches: this.#commitsWithAny(emphasisOf) };
  }

  /** Finds the commits whose messages contain some of the terms, each with the terms that it contains. */
  #commitsWithAny(sought: ReadonlyMap<number, unknown>): CommitSearch['matches'] {
    // A map is slow with keys of 52 bits, so a table of their lowest bits rules out most terms first.
    const mayBeSought = new Uint8Array(LOW_BITS + 1);
    for (const hash of sought.keys()) mayBeSought[hash & LOW_BITS] = 1;
    const matches = [];
    for (const commit of this.commits) {
      const { terms } = commit;
      let hits: number[] | undefined;
      for (let at = 0; at < terms.length; at++) {
        const hash = terms[at] ?? 0;
        if (mayBeSought[hash & LOW_BITS] === 0 || !sought.has(hash)) continue;
        hits ??= [];
        hits.push(hash);
      }
      if (hits) matches.push({ commit, hits });
    }
    return matches;
  }

  /** Maps each file to the indexes in `commits` of the commits that changed it. */
  readonly #agesByFile = once(() => {
    const byFile = new Map<number, number[]>();
    this.commits.forEach(({ files }, age) => {
      for (let at = 0; at < files.length; at++) {
        const file = files[at] ?? 0;
        byFile.get(file)?.push(age) ?? byFile.set(file, [age]);
      }
    });
    return byFile;
  });
}
