/**
 * Runs the converters on a thread of their own. A file that takes too long or too much memory then ends only that
 * thread, and the globals that PDF.js installs stay out of the application.
 */
import { createRequire } from 'node:module';
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { DocketError, messageOf, SECOND, systemCodeOf } from '../base/index.ts';
import { type Converted, type Refusal, tooLarge } from './conversion.ts';
import type { Answer, Job, Order } from './worker.ts';

const MOST_SECONDS = 120;
const MOST_HEAP_MB = 2048;
const IDLE_MS = 2 * SECOND;
const TOO_SLOW = tooLarge(`it could not be converted within ${MOST_SECONDS} seconds`);
const TOO_HUNGRY = tooLarge(`it could not be converted within ${MOST_HEAP_MB} MiB of memory`);

/** A thread that has finished its job waits here for the next, since loading a converter takes longer than most files. */
let idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;
/** The jobs of `runJob` take turns, so that many uploads at once do not start many threads. */
let queue: Promise<unknown> = Promise.resolve();

export function runJob(job: Job): Promise<Converted | Refusal> {
  const result = queue.then(async () => {
    const { worker, replies } = start(job);
    let timer: NodeJS.Timeout | undefined;
    const answer = await new Promise<Answer>((resolve) => {
      timer = setTimeout(resolve, MOST_SECONDS * SECOND, TOO_SLOW);
      replies.once('message', resolve);
      worker.once('error', (error) =>
        resolve(systemCodeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? TOO_HUNGRY : { failure: messageOf(error) }),
      );
    });
    clearTimeout(timer);
    replies.close();
    return finish(worker, answer);
  });
  queue = result.catch(() => {});
  return result;
}

/** Blocks until the job is done. A project's files are read synchronously, and the converters are asynchronous. */
export function runJobSync(job: Job): Converted | Refusal {
  const { worker, replies, done } = start(job);
  Atomics.wait(done, 0, 0, MOST_SECONDS * SECOND);
  const answer: Answer = receiveMessageOnPort(replies)?.message ?? TOO_SLOW;
  replies.close();
  return finish(worker, answer);
}

function start(job: Job) {
  clearTimeout(idle?.timer);
  const worker = idle?.worker ?? newWorker();
  idle = undefined;
  const { port1: replies, port2: port } = new MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  worker.postMessage({ job, port, done } satisfies Order, [port]);
  return { worker, replies, done };
}

function newWorker(): Worker {
  const worker = new Worker(createRequire(import.meta.url).resolve('#assets/converter/worker.js'), {
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MOST_HEAP_MB },
    // What a library prints must not reach stdout, which may carry MCP or JSON.
    stdout: true,
    stderr: true,
  });
  worker.unref();
  return worker;
}

function finish(worker: Worker, answer: Answer): Converted | Refusal {
  const stop = () => {
    if (idle?.worker === worker) idle = undefined;
    void worker.terminate();
  };
  worker.removeAllListeners('error').on('error', stop);
  if (idle || answer === TOO_SLOW || answer === TOO_HUNGRY || 'failure' in answer) stop();
  else idle = { worker, timer: setTimeout(stop, IDLE_MS).unref() };
  if ('failure' in answer) throw new DocketError('internal_error', `The document converter failed: ${answer.failure}`);
  return answer;
}
