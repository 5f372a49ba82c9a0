import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { DocketError, SECOND, toDocketError, traceHeaders } from '../../../base/index.ts';
import type { CoreSeed } from '../../../core.ts';
import type { Call } from '../calls.ts';
import type { Log, Visit } from '../observation.ts';
import { assertThreadHasRoom } from '../overload.ts';
import { causeFor, noteProblem } from '../problems.ts';
import { HEAVY_BODY, isHeavy } from './heavy-calls.ts';
import { Thread } from './thread.ts';

/** Each one takes memory and connections of its own, and starts only when those before it are busy. */
const HEAVY_THREADS = 4;
const PAUSE_BEFORE_RESTART = 10 * SECOND;

/** The server's worker threads: some for heavy requests, one for jobs, and as many for ordinary requests as were asked for. */
export class ThreadPool {
  readonly #config: CoreSeed['config'];
  readonly #log: Log;
  readonly #ordinary: Thread[];
  readonly #heavy: Thread[];
  readonly #jobs: Thread;
  #lastWork = 0;

  constructor(seed: CoreSeed, ordinary: number, log: Log) {
    const threads = (kind: string, length: number) =>
      Array.from({ length }, (_, at) => new Thread(`${kind}-${at + 1}`, seed, log));
    this.#config = seed.config;
    this.#log = log;
    this.#ordinary = threads('ordinary', ordinary);
    this.#heavy = threads('heavy', HEAVY_THREADS);
    this.#jobs = new Thread('jobs', seed, log);
  }

  async start(): Promise<void> {
    await Promise.all(this.#ordinary.map((thread) => thread.call('ready', [])));
  }

  /** Answers a call on a worker thread. It gives undefined for a call that the main thread should answer. */
  answer(call: Call, visit: Visit, outgoing: ServerResponse): Promise<Response> | undefined {
    const { profile } = call.caller;
    const thread = isHeavy(call, this.#config) ? this.#heavyThreadFor(profile) : this.#ordinaryThreadFor(profile);
    return thread && this.#answerOn(thread, call, visit, outgoing);
  }

  /** Runs the scheduler until the signal aborts, and starts it again if its thread fails. */
  async runJobs(signal: AbortSignal): Promise<void> {
    const work = ++this.#lastWork;
    signal.addEventListener('abort', () => this.#jobs.cancel(work));
    while (!signal.aborted) {
      await this.#jobs.call('runJobs', [work]).catch((thrown) => {
        const error = toDocketError(thrown);
        this.#log({ job: 'scheduler', code: error.code, cause: causeFor(error) });
      });
      await sleep(PAUSE_BEFORE_RESTART, undefined, { signal }).catch(() => {});
    }
  }

  /** Returns the state of each thread, for the server's metrics. */
  statistics(): { name: string; isRunning: boolean; requests: number; failures: number }[] {
    return this.#all().map(({ name, isRunning, requests, failures }) => ({
      name,
      isRunning,
      requests: requests.size,
      failures,
    }));
  }

  async close(): Promise<void> {
    await Promise.all(this.#all().map((thread) => thread.close()));
  }

  #all(): Thread[] {
    return [...this.#ordinary, ...this.#heavy, this.#jobs];
  }

  /** A profile stays on one thread, where its caches are warm and its writers queue without a lock. */
  #ordinaryThreadFor(profile: string): Thread | undefined {
    return this.#ordinary.length > 0 ? this.#ordinary[crc32(profile) % this.#ordinary.length] : undefined;
  }

  /** When all threads are busy, a profile waits behind its own work rather than behind another's. */
  #heavyThreadFor(profile: string): Thread | undefined {
    const leastBusyFirst = this.#heavy.toSorted((a, b) => a.requests.size - b.requests.size);
    const isFreeOrOwn = ({ requests }: Thread) => requests.size === 0 || [...requests.values()].includes(profile);
    return leastBusyFirst.find(isFreeOrOwn) ?? leastBusyFirst[0];
  }

  async #answerOn(thread: Thread, call: Call, visit: Visit, outgoing: ServerResponse): Promise<Response> {
    if (visit.signal.aborted) throw new DocketError('cancelled', 'The client hung up');
    assertThreadHasRoom(thread.requests.size, this.#config.server);
    const work = ++this.#lastWork;
    const cancel = () => thread.cancel(work);
    const release = () => thread.requests.delete(work);
    visit.thread = thread.name;
    thread.requests.set(work, call.caller.profile);
    visit.signal.addEventListener('abort', cancel);

    // A large body has its memory to itself, so it can be moved. A small one may share it, and is copied out.
    const body = call.body && (call.body.length > HEAVY_BODY ? call.body : new Uint8Array(call.body));
    const { status, headers, isStream, bytes, code, cause } = await thread
      .call('answer', [work, { ...call, body } as Call, traceHeaders()], body && [body.buffer as ArrayBuffer])
      .catch((error) => {
        release();
        throw error;
      });
    Object.assign(visit, { code, cause });
    if (!isStream) {
      release();
      return new Response(bytes, { status, headers });
    }
    // The stream may never be read, as for a HEAD request, so it ends with the response.
    const end = () => {
      release();
      cancel();
    };
    if (visit.signal.aborted) end();
    else outgoing.once('close', end);
    return new Response(streamFrom(thread, work, visit, outgoing), { status, headers });
  }
}

function streamFrom(thread: Thread, work: number, visit: Visit, outgoing: ServerResponse): ReadableStream<Uint8Array> {
  const next = async () => {
    try {
      const { bytes, code, cause } = await thread.call('read', [work]);
      Object.assign(visit, { code, cause });
      return bytes;
    } catch (error) {
      // The status has been sent, so only a broken connection can tell the client that the answer is not whole.
      noteProblem(visit, error);
      outgoing.destroy();
      return undefined;
    }
  };
  return new ReadableStream({
    async pull(controller) {
      const bytes = await next();
      if (bytes) controller.enqueue(bytes);
      else controller.close();
    },
  });
}
