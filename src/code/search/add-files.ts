import { setImmediate as breathe } from 'node:timers/promises';
import { runWorker } from '../run-worker.ts';
import type { IndexFile, Segment } from './index-file.ts';
import { type IndexJob, type KeyedFile, readSegments } from './read-segments.ts';
import type { IndexSettings } from './settings.ts';

/** With fewer files than this, starting a second thread costs more time than it saves. */
export const MIN_FILES_FOR_WORKER = 2000;

/** Reads the files and writes them to the index. A second thread shares a large job. */
export async function addFiles(index: IndexFile, files: KeyedFile[], settings: IndexSettings): Promise<void> {
  const { root, maxFileBytes, indexKey, onProgress } = settings;
  const jobFor = (some: KeyedFile[]): IndexJob => {
    return { root, maxFileBytes, indexKey, files: some, taken: new Int32Array(new SharedArrayBuffer(4)) };
  };
  const report = (done: number): void => onProgress?.({ project: root, done, total: files.length });
  const unwritten = new Map(files.map((file) => [file.key, file]));
  const finished: Segment[] = [];
  async function writeFinished(): Promise<void> {
    for (let segment = finished.shift(); segment; segment = finished.shift()) {
      await index.addSegment(segment);
      for (const { key } of segment.files) unwritten.delete(key);
    }
  }
  async function work(job: IndexJob): Promise<void> {
    for (const segment of readSegments(job, 'front')) {
      if (segment) finished.push(segment);
      report(Math.min(Atomics.load(job.taken, 0), files.length - 1));
      await breathe();
      await writeFinished();
    }
  }

  if (files.length === 0) return;
  report(0);
  const job = jobFor(files);
  const isLarge = files.length >= MIN_FILES_FOR_WORKER;
  const helping = isLarge ? runWorker('index', job, (segment) => finished.push(segment)) : undefined;
  try {
    await work(job);
  } finally {
    // Marking every file as taken stops the worker if this thread failed.
    Atomics.store(job.taken, 0, files.length);
    await helping;
  }
  await writeFinished();
  // If the worker failed, the files that it took must still be indexed.
  if (unwritten.size > 0) await work(jobFor([...unwritten.values()]));
  report(files.length);
}
