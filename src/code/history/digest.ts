import { memoize, splitWords, sum, termConverter, termHasher } from '../../base/index.ts';
import { pathHasher } from '../search/segment.ts';
import type { PastCommit } from './history.ts';
import { type LoggedCommit, listCommits, readCommits } from './log.ts';

export const MAX_COMMITS = 5000;
/** A commit with more files is a bulk change, such as a reformatting, and reveals nothing about what they are for. */
const MAX_FILES = 12;
const MESSAGE_CHARACTERS = 1000;

/** The parameters for reading a history. The job can be sent to a worker thread. */
export interface HistoryJob {
  root: string;
  head: string;
  /** The path from the top of the repository to the project. */
  prefix: string;
  /** A hash of everything that the history depends on. The record starts with it, so that a stale one is detected. */
  state: number;
  indexKey: Uint8Array;
}

/**
 * Builds the cache record of the latest commits reachable from `head`. Only commits not in `earlier` are read from git.
 */
export async function digestHistory(job: HistoryJob, earlier: readonly PastCommit[] = []): Promise<Buffer> {
  const { root, head } = job;
  // Root commits and merges are skipped. A root commit seems to add every file, and a merge repeats other commits.
  const ids = await listCommits(root, [`--max-count=${MAX_COMMITS}`, '--min-parents=1', '--max-parents=1', head]);
  const known = new Map(earlier.map((commit) => [commit.key, commit]));
  const missing = ids.filter((id) => !known.has(keyOf(id)));
  const digest = digester(job);
  for (const commit of await readCommits(root, missing)) known.set(keyOf(commit.id), digest(commit));
  return pack(
    job.state,
    ids.flatMap((id) => known.get(keyOf(id)) ?? []),
  );
}

export async function* digestInWorker(job: HistoryJob): AsyncGenerator<Uint8Array> {
  yield await digestHistory(job);
}

const keyOf = (id: string): number => Number.parseInt(id.slice(0, 13), 16);

/** Returns a function that reduces a commit to keyed hashes, so that the cache holds no readable word. */
function digester({ prefix, indexKey }: HistoryJob): (commit: LoggedCommit) => PastCommit {
  const hashTerm = termHasher(Buffer.from(indexKey));
  const hashPath = pathHasher(hashTerm);
  const termOf = memoize((term: string) => ({ hash: hashTerm(term), lastCommit: '' }), Number.POSITIVE_INFINITY);
  const termsOf = memoize(termConverter(termOf), 200_000);
  return ({ id, message, paths }) => {
    const inside = paths.filter((path) => path.startsWith(prefix));
    const terms: number[] = [];
    for (const word of inside.length > 0 ? splitWords(message.slice(0, MESSAGE_CHARACTERS)) : []) {
      for (const term of termsOf(word)) {
        // Each term remembers the last commit that used it, which removes duplicates much faster than a set of 52-bit
        // hashes would.
        if (term.lastCommit !== id) terms.push(term.hash);
        term.lastCommit = id;
      }
    }
    const files = paths.length > MAX_FILES ? [] : inside.map((path) => hashPath(path.slice(prefix.length)));
    return { key: keyOf(id), terms: new Float64Array(terms), files: new Float64Array(files) };
  };
}

/**
 * Encodes a record as 64-bit numbers: the state, then for each commit its key, two lengths, its terms and its files.
 */
function pack(state: number, commits: readonly PastCommit[]): Buffer {
  const numbers = new Float64Array(1 + sum(commits, ({ terms, files }) => 3 + terms.length + files.length));
  numbers[0] = state;
  let end = 1;
  for (const { key, terms, files } of commits) {
    for (const part of [[key, terms.length, files.length], terms, files]) {
      numbers.set(part, end);
      end += part.length;
    }
  }
  return Buffer.from(numbers.buffer);
}

/** Decodes a record that `pack` wrote. A missing record has no state and no commits. */
export function unpack(record: Uint8Array = new Uint8Array()): { state: number | undefined; commits: PastCommit[] } {
  const numbers = new Float64Array(new Uint8Array(record).buffer);
  const commits: PastCommit[] = [];
  for (let at = 1; at < numbers.length; ) {
    const filesAt = at + 3 + (numbers[at + 1] ?? 0);
    const end = filesAt + (numbers[at + 2] ?? 0);
    commits.push({
      key: numbers[at] ?? 0,
      terms: numbers.subarray(at + 3, filesAt),
      files: numbers.subarray(filesAt, end),
    });
    at = end;
  }
  return { state: numbers[0], commits };
}
