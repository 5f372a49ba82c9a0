import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { setImmediate as breathe } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { IndexFile, Segment } from './index-file.ts';
import { type IndexJob, type KeyedFile, readSegments } from './read-segments.ts';
import type { IndexSettings } from './refresh.ts';

/** Below this many files, starting a second thread costs more than it saves. */
export const FILES_FOR_A_WORKER = 2000;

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
  const isLarge = files.length >= FILES_FOR_A_WORKER && availableParallelism() > 1;
  const helping = isLarge ? runWorker(job, (segment) => finished.push(segment)) : undefined;
  try {
    await work(job);
  } finally {
    // After a failure, the worker must not go on with the rest.
    Atomics.store(job.taken, 0, files.length);
    await helping;
  }
  await writeFinished();
  // A worker can be refused or run out of memory, and then the files that it took are still to be done.
  if (unwritten.size > 0) await work(jobFor([...unwritten.values()]));
  report(files.length);
}

/** Resolves when the worker has ended, whether or not it did its part. */
async function runWorker(job: IndexJob, onSegment: (segment: Segment) => void): Promise<void> {
  await new Promise((resolve, reject) => {
    const path = createRequire(import.meta.url).resolve('#assets/index-worker.js');
    new Worker(path, { workerData: job, execArgv: [] })
      .on('message', onSegment)
      .on('error', reject)
      .on('exit', resolve);
  }).catch(() => {});
}
