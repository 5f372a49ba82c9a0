import { join } from 'node:path';
import {
  commonGitFolder,
  firstLine,
  memoize,
  messageOf,
  type Project,
  prefixBetween,
  readLinesIfAny,
  splitWords,
  termsOfWord,
} from '../../base/index.ts';
import type { RecordCache } from '../search/record-cache.ts';
import type { IndexSettings } from '../search/refresh.ts';
import { History, type PastCommit } from './history.ts';
import { type LoggedCommit, listCommits, readCommits, readHead } from './log.ts';

type Hashers = Pick<IndexSettings, 'hashTerm' | 'hashPath'>;

export const MOST_COMMITS = 5000;
/** A larger commit is a sweep, such as a reformatting, and says nothing about what its files are for. */
const MOST_FILES = 12;
const MESSAGE_CHARACTERS = 1000;

/** Reads the latest commits that HEAD leads to. Only those that the cache lacks are asked of git. */
export async function readHistory(project: Project, records: RecordCache, hashers: Hashers): Promise<History> {
  const { root, repository } = project;
  const head = repository && (await readHead(root));
  if (!repository || !head) return new History([], hashers);

  // Deepening a shallow clone changes the history under the same HEAD.
  const boundary = readLinesIfAny(join(commonGitFolder(repository), 'shallow'));
  const about = { head, isShallow: boundary.some(Boolean) };
  const prefix = prefixBetween(repository, root);
  const state = hashers.hashTerm([head, ...boundary].join(' '));
  const cached = unpack(records.get('history', prefix));
  if (cached.state === state) return new History(cached.commits, hashers, about);

  try {
    // A commit without a parent seems to add every file, and a merge repeats the commits that it brings.
    const ids = await listCommits(root, [`--max-count=${MOST_COMMITS}`, '--min-parents=1', '--max-parents=1', head]);
    const known = new Map(cached.commits.map((commit) => [commit.key, commit]));
    const missing = ids.filter((id) => !known.has(keyOf(id)));
    const digest = digester(prefix, hashers);
    for (const commit of await readCommits(root, missing)) known.set(keyOf(commit.id), digest(commit));
    const commits = ids.flatMap((id) => known.get(keyOf(id)) ?? []);
    records.set('history', prefix, pack(state, commits));
    return new History(commits, hashers, about);
  } catch (error) {
    return new History([], hashers, { ...about, failure: firstLine(messageOf(error), 200) });
  }
}

const keyOf = (id: string): number => Number.parseInt(id.slice(0, 13), 16);

/** Returns a function that reduces a commit to keyed hashes, so that the cache holds no readable word. */
function digester(prefix: string, { hashTerm, hashPath }: Hashers): (commit: LoggedCommit) => PastCommit {
  const hashesOf = memoize((word: string) => termsOfWord(word).map(hashTerm), 200_000);
  return ({ id, message, paths }) => {
    const inside = paths.filter((path) => path.startsWith(prefix));
    const terms = new Set<number>();
    for (const word of inside.length > 0 ? splitWords(message.slice(0, MESSAGE_CHARACTERS)) : []) {
      for (const hash of hashesOf(word)) terms.add(hash);
    }
    const files = paths.length > MOST_FILES ? [] : inside.map((path) => hashPath(path.slice(prefix.length)));
    return { key: keyOf(id), terms: Float64Array.from(terms), files: Float64Array.from(files) };
  };
}

/** A record is a row of 64-bit numbers: the state, then for each commit its key, two lengths, its terms and its files. */
function pack(state: number, commits: readonly PastCommit[]): Buffer {
  const numbers = [state];
  for (const { key, terms, files } of commits) numbers.push(key, terms.length, files.length, ...terms, ...files);
  return Buffer.from(Float64Array.from(numbers).buffer);
}

function unpack(record: Buffer = Buffer.alloc(0)): { state: number | undefined; commits: PastCommit[] } {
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
