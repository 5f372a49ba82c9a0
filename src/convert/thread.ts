import { createRequire } from 'node:module';
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { DocketError, messageOf, SECOND, systemCodeOf } from '../base/index.ts';
import { type ConversionFailure, type ConvertedDocument, tooLarge } from './conversion.ts';
import type { ConversionJob, WorkerReply, WorkerRequest } from './worker.ts';

/** The time and memory that one conversion may use. */
export interface ConversionLimits {
  seconds: number;
  heapMb: number;
}

const DEFAULT_LIMITS: ConversionLimits = { seconds: 120, heapMb: 2048 };
const IDLE_MS = 2 * SECOND;

const tooSlow = ({ seconds }: ConversionLimits) => tooLarge(`it could not be converted within ${seconds} seconds`);
const outOfMemory = ({ heapMb }: ConversionLimits) =>
  tooLarge(`it could not be converted within ${heapMb} MiB of memory`);

/**
 * The thread that finished the last job. It is reused, since loading a converter takes longer than most conversions.
 */
let idle: { worker: Worker; heapMb: number; timer: NodeJS.Timeout } | undefined;
/** Runs the jobs of `runJob` one at a time, so that many simultaneous uploads do not start many threads. */
let queue: Promise<unknown> = Promise.resolve();

/**
 * Converts a document in a worker thread. A file that takes too much time or memory then ends only that thread, and the
 * globals that PDF.js installs stay out of the application.
 */
export function runJob(job: ConversionJob, limits = DEFAULT_LIMITS): Promise<ConvertedDocument | ConversionFailure> {
  const result = queue.then(async () => {
    const { worker, replies } = start(job, limits);
    let timer: NodeJS.Timeout | undefined;
    const answer = await new Promise<WorkerReply>((resolve) => {
      timer = setTimeout(resolve, limits.seconds * SECOND, tooSlow(limits));
      replies.once('message', resolve);
      worker.once('error', (error) =>
        resolve(
          systemCodeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? outOfMemory(limits) : { failure: messageOf(error) },
        ),
      );
    });
    clearTimeout(timer);
    replies.close();
    return finish(worker, answer, limits);
  });
  queue = result.catch(() => {});
  return result;
}

/** Like `runJob`, but blocks until the job is done, because a project's files are read synchronously. */
export function runJobSync(job: ConversionJob, limits = DEFAULT_LIMITS): ConvertedDocument | ConversionFailure {
  const { worker, replies, done } = start(job, limits);
  Atomics.wait(done, 0, 0, limits.seconds * SECOND);
  const answer: WorkerReply = receiveMessageOnPort(replies)?.message ?? tooSlow(limits);
  replies.close();
  return finish(worker, answer, limits);
}

function start(job: ConversionJob, { heapMb }: ConversionLimits) {
  clearTimeout(idle?.timer);
  const worker = idle?.heapMb === heapMb ? idle.worker : newWorker(heapMb);
  if (worker !== idle?.worker) void idle?.worker.terminate();
  idle = undefined;
  const { port1: replies, port2: port } = new MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  worker.postMessage({ job, port, done } satisfies WorkerRequest, [port]);
  return { worker, replies, done };
}

function newWorker(heapMb: number): Worker {
  const worker = new Worker(createRequire(import.meta.url).resolve('#assets/converter/worker.js'), {
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: heapMb },
    // The thread's output is captured, so that what a library prints cannot reach stdout, which may carry MCP or JSON.
    stdout: true,
    stderr: true,
  });
  worker.unref();
  return worker;
}

function finish(
  worker: Worker,
  answer: WorkerReply,
  { heapMb }: ConversionLimits,
): ConvertedDocument | ConversionFailure {
  const stop = () => {
    if (idle?.worker === worker) idle = undefined;
    void worker.terminate();
  };
  worker.removeAllListeners('error').on('error', stop);
  // The thread is not reused after a file that is too large, because it may be dead, still busy, or holding a lot of
  // memory.
  if (idle || 'failure' in answer || ('problem' in answer && answer.problem === 'too_large')) stop();
  else idle = { worker, heapMb, timer: setTimeout(stop, IDLE_MS).unref() };
  if ('failure' in answer) throw new DocketError('internal_error', `The document converter failed: ${answer.failure}`);
  return answer;
}
