import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { Jobs } from './worker.ts';

type MessageOf<Name extends keyof Jobs> =
  ReturnType<Jobs[Name]> extends Iterable<infer Message> | AsyncIterable<infer Message> ? NonNullable<Message> : never;

interface WorkerThread {
  worker: Worker;
  /** One callback for each running job, which tells the job's caller that it has ended. */
  jobs: Set<() => void>;
  idleTimer?: NodeJS.Timeout;
}

/**
 * How long an idle thread is kept. A task's jobs follow each other closely and share a thread. Ending the thread
 * afterwards frees its memory.
 */
const IDLE_MS = 1000;

let current: WorkerThread | undefined;

/**
 * Runs a job in a worker thread, and resolves when the job ends. The machine may have only one core, and the thread may
 * fail to start or run out of memory. The caller must therefore do any part of the job for which no message arrived.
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

function startThread(): WorkerThread | undefined {
  if (availableParallelism() < 2) return undefined;
  try {
    const worker = new Worker(createRequire(import.meta.url).resolve('#assets/worker.cjs'), { execArgv: [] });
    const thread: WorkerThread = { worker, jobs: new Set() };
    // The thread is unreferenced, so that only a running job's port keeps the process alive.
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

function stop(thread: WorkerThread): void {
  if (current === thread) current = undefined;
  void thread.worker.terminate();
  for (const end of thread.jobs) end();
}
