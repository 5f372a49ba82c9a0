import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Jobs } from './worker.ts';

type MessageOf<Name extends keyof Jobs> =
  ReturnType<Jobs[Name]> extends Iterable<infer Message> | AsyncIterable<infer Message> ? NonNullable<Message> : never;

/**
 * Runs a job on another core, and resolves when its thread has ended. There may be no other core, and a thread can be
 * refused or run out of memory, so the caller must do whatever part of the job no message has answered.
 */
export async function runWorker<Name extends keyof Jobs>(
  name: Name,
  job: Parameters<Jobs[Name]>[0],
  onMessage: (message: MessageOf<Name>) => void,
): Promise<void> {
  if (availableParallelism() < 2) return;
  await new Promise((resolve, reject) => {
    const path = createRequire(import.meta.url).resolve('#assets/worker.js');
    new Worker(path, { workerData: { name, job }, execArgv: [] })
      .on('message', onMessage)
      .on('error', reject)
      .on('exit', resolve);
  }).catch(() => {});
}
