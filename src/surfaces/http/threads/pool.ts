import type { ServerResponse } from 'node:http';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ResourceLimits } from 'node:worker_threads';
import { crc32 } from 'node:zlib';
import { DocketError, SECOND, toDocketError, traceHeaders } from '../../../base/index.ts';
import type { CoreSeed } from '../../../core.ts';
import type { GatewayRequest } from '../../gateway/gateway.ts';
import type { Call } from '../calls.ts';
import type { ThreadStatistics } from '../metrics.ts';
import type { Log, RequestState } from '../observation.ts';
import { assertThreadHasRoom } from '../overload.ts';
import { loggableCause, recordProblem } from '../problems.ts';
import { sendJson } from '../responses.ts';
import { isHeavy, transferable } from './heavy-calls.ts';
import { watchLoad } from './job-pacing.ts';
import { replay } from './relay.ts';
import { Thread } from './thread.ts';

/**
 * The maximum number of threads for heavy requests. Each needs its own memory and connections, so it starts only when
 * the others are busy.
 */
const HEAVY_THREADS = 4;
/**
 * The packet thread gets four times the default space for new objects. The garbage collector then runs less often, and so
 * copies the candidates of unfinished packets less often.
 */
const PACKET_THREAD_LIMITS: ResourceLimits = { maxYoungGenerationSizeMb: 192 };
const PAUSE_BEFORE_RESTART = 10 * SECOND;

/**
 * The server's worker threads: several for heavy requests and for the gateway, one for jobs, and either one for packets or
 * `--threads` of them for all ordinary requests.
 */
export class ThreadPool {
  readonly #config: CoreSeed['config'];
  readonly #log: Log;
  readonly #ordinary: Thread[];
  readonly #packets: Thread[];
  readonly #heavy: Thread[];
  readonly #gateway: Thread[];
  readonly #jobs: Thread;
  #lastTaskId = 0;

  constructor(seed: CoreSeed, ordinary: number, log: Log) {
    const threads = (kind: string, length: number, limits?: ResourceLimits) =>
      Array.from({ length }, (_, at) => new Thread(`${kind}-${at + 1}`, seed, log, limits));
    this.#config = seed.config;
    this.#log = log;
    this.#ordinary = threads('ordinary', ordinary);
    // A packet takes as long as five appends, so building packets on a second core splits the work about evenly. That is
    // faster than splitting by profile, because each thread then has to compile only its own part of the code.
    this.#packets = threads('packets', Number(ordinary === 0 && availableParallelism() > 1), PACKET_THREAD_LIMITS);
    this.#heavy = threads('heavy', HEAVY_THREADS);
    // The gateway gets one thread by default, because more of them cost memory and are slower unless cores are idle.
    this.#gateway = threads('gateway', Math.max(1, ordinary));
    this.#jobs = new Thread('jobs', seed, log);
  }

  async start(): Promise<void> {
    await Promise.all(this.#ordinary.map((thread) => thread.call('ready', [])));
  }

  /** Handles a call on a worker thread. Returns undefined if the main thread should handle it. */
  answer(call: Call, state: RequestState, outgoing: ServerResponse): Promise<Response> | undefined {
    const thread = this.#threadFor(call);
    return thread && this.#answerOn(thread, call, state, outgoing);
  }

  /** Answers a gateway request on its profile's thread, which has cached the earlier turns of the conversation. */
  async relay(request: GatewayRequest, response: ServerResponse, state: RequestState): Promise<void> {
    const { caller, target } = request;
    const thread = threadOfProfile(this.#gateway, caller.profile) as Thread;
    const { taskId, release } = this.#beginTask(thread, caller.profile, state);
    const body = transferable(request.body);
    const call = { ...request, body, target: { ...target, base: target.base.href } };
    // The request stops counting toward the thread's limit once the thread has begun it, since a reply can take minutes.
    await thread.call('beginRelay', [taskId, call, traceHeaders()], [body.buffer]).finally(release);
    await replay(() => thread.call('continueRelay', [taskId]), response, state);
  }

  /** Runs the scheduler until the signal aborts, and starts it again if its thread fails. */
  async runJobs(signal: AbortSignal): Promise<void> {
    const taskId = ++this.#lastTaskId;
    signal.addEventListener('abort', () => this.#jobs.cancel(taskId));
    const answering = [...this.#ordinary, ...this.#packets, ...this.#gateway];
    const busy = watchLoad(signal, () => answering.map(({ workedMs }) => workedMs));
    while (!signal.aborted) {
      await this.#jobs.call('runJobs', [taskId, busy]).catch((thrown) => {
        const error = toDocketError(thrown);
        this.#log({ job: 'scheduler', code: error.code, cause: loggableCause(error) });
      });
      await sleep(PAUSE_BEFORE_RESTART, undefined, { signal }).catch(() => {});
    }
  }

  /** Returns the state of each thread, for the server's metrics. */
  statistics(): ThreadStatistics[] {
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
    return [...this.#ordinary, ...this.#packets, ...this.#heavy, ...this.#gateway, this.#jobs];
  }

  #threadFor(call: Call): Thread | undefined {
    const { profile } = call.caller;
    if (isHeavy(call, this.#config)) return this.#heavyThreadFor(profile);
    const isPacket = call.kind === 'operation' && call.operation === 'context.build';
    return (isPacket && this.#packets[0]) || threadOfProfile(this.#ordinary, profile);
  }

  /**
   * Picks a free thread. When all are busy, it prefers one that is working for the same profile, so that other profiles
   * are not delayed.
   */
  #heavyThreadFor(profile: string): Thread | undefined {
    const leastBusyFirst = this.#heavy.toSorted((a, b) => a.requests.size - b.requests.size);
    const isFreeOrOwn = ({ requests }: Thread) => requests.size === 0 || [...requests.values()].includes(profile);
    return leastBusyFirst.find(isFreeOrOwn) ?? leastBusyFirst[0];
  }

  /** Counts a request as the thread's until it is released, and cancels its task if the client disconnects. */
  #beginTask(thread: Thread, profile: string, state: RequestState) {
    if (state.signal.aborted) throw new DocketError('cancelled', 'The client disconnected');
    assertThreadHasRoom(thread.requests, profile, this.#config.server);
    const taskId = ++this.#lastTaskId;
    const cancel = () => thread.cancel(taskId);
    const release = () => thread.requests.delete(taskId);
    state.thread = thread.name;
    thread.requests.set(taskId, profile);
    state.signal.addEventListener('abort', cancel);
    return { taskId, cancel, release };
  }

  async #answerOn(thread: Thread, call: Call, state: RequestState, outgoing: ServerResponse): Promise<Response> {
    const { taskId, cancel, release } = this.#beginTask(thread, call.caller.profile, state);
    const body = call.body && transferable(call.body);
    const answer = await thread
      .call('answer', [taskId, { ...call, body } as Call, traceHeaders()], body && [body.buffer])
      .catch((error) => {
        release();
        throw error;
      });
    if ('isJson' in answer) {
      release();
      return sendJson(outgoing, answer);
    }
    const { status, headers, isStream, bytes, code, cause } = answer;
    Object.assign(state, { code, cause });
    if (!isStream) {
      release();
      return new Response(bytes, { status, headers });
    }
    // The stream may never be read, as for a HEAD request, so it is released when the response closes.
    const end = () => {
      release();
      cancel();
    };
    if (state.signal.aborted) end();
    else outgoing.once('close', end);
    return new Response(streamFrom(thread, taskId, state, outgoing), { status, headers });
  }
}

/** Always picks the same thread for a profile, so that its caches stay warm and its writes queue without a lock. */
const threadOfProfile = (threads: readonly Thread[], profile: string): Thread | undefined =>
  threads.length > 0 ? threads[crc32(profile) % threads.length] : undefined;

function streamFrom(
  thread: Thread,
  taskId: number,
  state: RequestState,
  outgoing: ServerResponse,
): ReadableStream<Uint8Array> {
  const next = async () => {
    try {
      const { bytes, code, cause } = await thread.call('read', [taskId]);
      Object.assign(state, { code, cause });
      return bytes;
    } catch (error) {
      // The status has been sent, so breaking the connection is the only way to signal an incomplete response.
      recordProblem(state, error);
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
