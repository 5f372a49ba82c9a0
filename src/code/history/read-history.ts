import { join } from 'node:path';
import {
  commonGitFolder,
  firstLine,
  messageOf,
  type Project,
  prefixBetween,
  readLinesIfAny,
} from '../../base/index.ts';
import { runWorker } from '../run-worker.ts';
import type { RecordCache } from '../search/record-cache.ts';
import type { IndexSettings } from '../search/refresh.ts';
import { digestHistory, unpack } from './digest.ts';
import { History } from './history.ts';

/** A project with fewer files is indexed so soon that a second thread for its history would save nothing. */
export const FILES_FOR_A_HISTORY_WORKER = 200;

/** Reads the latest commits that `head` leads to, from the cache as far as it has them. */
export async function readHistory(
  { root, repository }: Project,
  { head, fileCount }: { head: string | undefined; fileCount: number },
  records: RecordCache,
  settings: Pick<IndexSettings, 'hashTerm' | 'indexKey'>,
): Promise<History> {
  if (!repository || !head) return new History([], settings);

  // Deepening a shallow clone changes the history under the same HEAD.
  const boundary = readLinesIfAny(join(commonGitFolder(repository), 'shallow'));
  const about = { head, isShallow: boundary.some(Boolean) };
  const prefix = prefixBetween(repository, root);
  const state = settings.hashTerm([head, ...boundary].join(' '));
  const cached = unpack(records.get('history', prefix));
  if (cached.state === state) return new History(cached.commits, settings, about);

  const job = { root, head, prefix, state, indexKey: settings.indexKey };
  let record: Buffer | undefined;
  // On a first run this thread is busy with the files, and git would wait for it to read the log.
  if (cached.state === undefined && fileCount >= FILES_FOR_A_HISTORY_WORKER) {
    await runWorker('history', job, (bytes) => {
      record = Buffer.from(bytes);
    });
  }
  try {
    record ??= await digestHistory(job, cached.commits);
  } catch (error) {
    return new History([], settings, { ...about, failure: firstLine(messageOf(error), 200) });
  }
  records.set('history', prefix, record);
  return new History(unpack(record).commits, settings, about);
}
