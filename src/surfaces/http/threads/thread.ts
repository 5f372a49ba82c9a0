import { createRequire } from 'node:module';
import { type ResourceLimits, Worker } from 'node:worker_threads';
import { DocketError, messageOf } from '../../../base/index.ts';
import type { CoreSeed } from '../../../core.ts';
import type { Log } from '../observation.ts';
import { loggableCause } from '../problems.ts';
import type { FromThread, Service, ToThread } from './service.ts';

type Result<Method extends keyof Service> = Awaited<ReturnType<Service[Method]>>;

interface Running {
  worker: Worker;
  exited: Promise<unknown>;
  pending: Map<number, { resolve(result: never): void; reject(error: Error): void }>;
}

/**
 * The main thread's handle to one worker thread. The worker starts on the first call, and restarts on the next call if
 * it dies.
 */
export class Thread {
  readonly name: string;
  /** The profile of each request that the thread is handling, by task id. */
  readonly requests = new Map<number, string>();
  failures = 0;
  readonly #seed: CoreSeed;
  readonly #log: Log;
  readonly #limits: ResourceLimits;
  #running: Running | undefined;
  #lastId = 0;
  #isClosing = false;

  constructor(name: string, seed: CoreSeed, log: Log, limits: ResourceLimits = {}) {
    this.name = name;
    this.#seed = seed;
    this.#log = log;
    this.#limits = limits;
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** The milliseconds for which the worker has been busy since it started. */
  get workedMs(): number {
    return this.#running?.worker.performance.eventLoopUtilization().active ?? 0;
  }

  /** Calls a method of the thread's service. It rejects if the thread ends first. */
  call<Method extends keyof Service>(
    method: Method,
    args: Parameters<Service[Method]>,
    transfer: ArrayBuffer[] = [],
  ): Promise<Result<Method>> {
    return new Promise((resolve, reject) => {
      this.#running ??= this.#start();
      const id = ++this.#lastId;
      this.#running.worker.postMessage({ id, method, args } satisfies ToThread, transfer);
      this.#running.pending.set(id, { resolve, reject });
    });
  }

  /** Cancels a task. A thread that is not running has no tasks, so it is not started for this. */
  cancel(taskId: number): void {
    if (this.isRunning) this.call('cancel', [taskId]).catch(() => {});
  }

  /**
   * Closes the worker's store and waits for it to exit. The worker is not terminated, so that it can finish sending its
   * spans.
   */
  async close(): Promise<void> {
    if (!this.#running) return;
    const { exited } = this.#running;
    this.#isClosing = true;
    await this.call('close', []).catch(() => {});
    await exited;
  }

  #start(): Running {
    const script = createRequire(import.meta.url).resolve('#assets/serve-worker.js');
    const worker = new Worker(script, { execArgv: [], workerData: this.#seed, resourceLimits: this.#limits });
    const pending: Running['pending'] = new Map();
    let cause: string | undefined;
    worker.on('error', (error) => {
      cause = messageOf(error);
    });
    worker.on('message', (message: FromThread) => {
      if ('log' in message) return this.#log(message.log);
      const waiting = pending.get(message.id);
      pending.delete(message.id);
      if ('result' in message) waiting?.resolve(message.result as never);
      else waiting?.reject(new DocketError(message.code, message.message));
    });
    const exited = new Promise<number>((resolve) => worker.on('exit', resolve)).then((exitCode) => {
      this.#running = undefined;
      const error = new DocketError(
        'internal_error',
        `The thread ${this.name} ended: ${cause ?? `exit code ${exitCode}`}`,
      );
      for (const { reject } of pending.values()) reject(error);
      if (this.#isClosing) return;
      this.failures++;
      this.#log({ thread: this.name, code: error.code, cause: loggableCause(error) });
    });
    return { worker, exited, pending };
  }
}
