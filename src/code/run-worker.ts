import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { Jobs } from './worker.ts';

type MessageOf<Name extends keyof Jobs> =
  ReturnType<Jobs[Name]> extends Iterable<infer Message> | AsyncIterable<infer Message> ? NonNullable<Message> : never;

interface Thread {
  worker: Worker;
  /** For each running job, the function that tells its caller that the job has ended. */
  jobs: Set<() => void>;
  idleTimer?: NodeJS.Timeout;
}

/** A task's jobs follow each other closely and share one thread. An idle thread ends, which frees its memory. */
const IDLE_MS = 1000;

let current: Thread | undefined;

/**
 * Runs a job on another core, and resolves when it has ended. There may be no other core, and a thread can be refused
 * or run out of memory, so the caller must do whatever part of the job no message has answered.
 */
export async function runWorker<Name extends keyof Jobs>(
  name: Name,
  job: Parameters<Jobs[Name]>[0],
  onMessage: (message: MessageOf<Name>) => void,
): Promise<void> {
  const thread = current ?? startThread();
  if (!thread) return;
  clearTimeout(thread.idleTimer);
  const { port1: replies, port2: port } = new MessageChannel();
  await new Promise<void>((resolve) => {
    thread.jobs.add(resolve);
    replies.on('message', onMessage).on('close', () => {
      thread.jobs.delete(resolve);
      resolve();
    });
    thread.worker.postMessage({ name, job, port }, [port]);
  });
  replies.close();
  if (thread.jobs.size === 0) thread.idleTimer = setTimeout(stop, IDLE_MS, thread).unref();
}

function startThread(): Thread | undefined {
  if (availableParallelism() < 2) return undefined;
  try {
    const worker = new Worker(createRequire(import.meta.url).resolve('#assets/worker.cjs'), { execArgv: [] });
    const thread: Thread = { worker, jobs: new Set() };
    // Only a running job's port keeps the process alive.
    worker
      .on('error', () => stop(thread))
      .on('exit', () => stop(thread))
      .unref();
    current = thread;
    return thread;
  } catch {
    return undefined;
  }
}

function stop(thread: Thread): void {
  if (current === thread) current = undefined;
  void thread.worker.terminate();
  for (const end of thread.jobs) end();
}
