// The entry of a worker thread, which does one job for `runWorker` and ends.
import { parentPort, workerData } from 'node:worker_threads';
import { digestInWorker, type HistoryJob } from './history/digest.ts';
import { type ParseJob, parseInWorker } from './outline/parse-job.ts';
import { type IndexJob, readSegments } from './search/read-segments.ts';

/** Each job yields the messages that go to the main thread. */
const JOBS = {
  index: (job: IndexJob) => readSegments(job, 'back'),
  history: (job: HistoryJob) => digestInWorker(job),
  parse: (job: ParseJob) => parseInWorker(job),
};

export type Jobs = typeof JOBS;

const { name, job }: { name: keyof Jobs; job: never } = workerData;
for await (const message of JOBS[name](job)) if (message) parentPort?.postMessage(message);
