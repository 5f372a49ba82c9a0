// This file is the entry point of the worker thread that runs the jobs of `runWorker`.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type MessagePort, parentPort } from 'node:worker_threads';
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

parentPort?.on('message', async ({ name, job, port }: { name: keyof Jobs; job: never; port: MessagePort }) => {
  try {
    for await (const message of JOBS[name](job)) {
      if (message) port.postMessage(message);
      // Jobs take turns, so that git's output is read while files are indexed.
      await nextTurn();
    }
  } catch {
    // The error is ignored. The main thread finishes the job, and reports the error if it hits the same one.
  }
  port.close();
});
