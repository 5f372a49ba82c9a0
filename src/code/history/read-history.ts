import { statSync } from 'node:fs';
import { join } from 'node:path';
import {
  commonGitFolder,
  firstLine,
  gitFolderOf,
  messageOf,
  type Project,
  prefixBetween,
  tryReadLines,
} from '../../base/index.ts';
import { runWorker } from '../run-worker.ts';
import type { RecordCache } from '../search/record-cache.ts';
import type { IndexSettings } from '../search/settings.ts';
import { digestHistory, type HistoryJob, unpack } from './digest.ts';
import { History } from './history.ts';
import { readHead } from './log.ts';

type HistorySettings = Pick<IndexSettings, 'hashTerm' | 'indexKey'>;

/** A history that another thread is reading. Its record is undefined if that thread failed. */
interface PendingHistory {
  record: Promise<Buffer | undefined>;
}

/** Git's index reaches this size at about 200 files. A smaller repository is read too quickly for a thread to help. */
const MIN_INDEX_BYTES_FOR_WORKER = 20_000;

/** Starts reading an uncached project's history in another thread, while this one lists and indexes the files. */
export async function startHistory(
  { root, repository }: Project,
  settings: HistorySettings,
): Promise<PendingHistory | undefined> {
  if (!repository || sizeOfGitIndex(repository) < MIN_INDEX_BYTES_FOR_WORKER) return undefined;
  const head = await readHead(root);
  if (!head) return undefined;
  let record: Buffer | undefined;
  const running = runWorker('history', jobFor(root, repository, head, settings), (bytes) => {
    record = Buffer.from(bytes);
  });
  return { record: running.then(() => record) };
}

/** Reads the latest commits reachable from `head`, using the cache for those that it already has. */
export async function readHistory(
  { root, repository }: Project,
  { head, ahead }: { head: string | undefined; ahead: PendingHistory | undefined },
  records: RecordCache,
  settings: HistorySettings,
): Promise<History> {
  if (!repository || !head) return new History([], settings);
  const job = jobFor(root, repository, head, settings);
  const about = { head, isShallow: boundaryOf(repository).some(Boolean) };
  const early = await ahead?.record;
  if (early) records.set('history', job.prefix, early);
  const cached = unpack(records.get('history', job.prefix));
  if (cached.state === job.state) return new History(cached.commits, settings, about);

  let record: Buffer;
  try {
    record = await digestHistory(job, cached.commits);
  } catch (error) {
    return new History([], settings, { ...about, failure: firstLine(messageOf(error), 200) });
  }
  records.set('history', job.prefix, record);
  return new History(unpack(record).commits, settings, about);
}

function jobFor(root: string, repository: string, head: string, { hashTerm, indexKey }: HistorySettings): HistoryJob {
  // The state includes a shallow clone's boundary, because deepening the clone changes the history under the same HEAD.
  const state = hashTerm([head, ...boundaryOf(repository)].join(' '));
  return { root, head, prefix: prefixBetween(repository, root), state, indexKey };
}

const boundaryOf = (repository: string): string[] => tryReadLines(join(commonGitFolder(repository), 'shallow'));

function sizeOfGitIndex(repository: string): number {
  try {
    return statSync(join(gitFolderOf(repository), 'index')).size;
  } catch {
    return 0;
  }
}
