import type { IncomingHttpHeaders } from 'node:http';
import { type ErrorCode, once } from '../../../base/index.ts';
import { type Core, closeCore } from '../../../core.ts';
import { scheduleJobs } from '../../../jobs/index.ts';
import { answerCall, bufferOver, type Call, type CallState, routeOf } from '../calls.ts';
import type { Log } from '../observation.ts';
import { OverloadGuard } from '../overload.ts';
import { loggableCause, problemResponse, recordProblem } from '../problems.ts';
import type { JsonAnswer } from '../responses.ts';
import { transferable } from './heavy-calls.ts';
import { type BusyFlag, pauseAfter } from './job-pacing.ts';
import { RecordedResponse, type RelayCall, type RelayProgress } from './relay.ts';

export interface ToThread {
  id: number;
  method: keyof Service;
  args: unknown[];
}

export type FromThread =
  { id: number; result: unknown } | { id: number; code: ErrorCode; message: string } | { log: Record<string, unknown> };

/** A chunk of a response's body, with the error code and cause to log if the request failed. */
interface BodyChunk extends Pick<CallState, 'code' | 'cause'> {
  bytes: Uint8Array<ArrayBuffer> | undefined;
}

interface ResponseHead extends BodyChunk {
  status: number;
  headers: [string, string][];
  /** Whether the body is a stream, which must be fetched with `read` and is not in `bytes`. */
  isStream: boolean;
}

interface Stream {
  reader: ReadableStreamDefaultReader<Uint8Array>;
  minBytes: number;
  state: CallState;
}

/**
 * The minimum size of one message of a stream, by content type. Events are sent immediately, and an export's short
 * lines are batched.
 */
const MIN_BYTES: Record<string, number> = { 'text/event-stream': 1, 'application/x-ndjson': 64 * 1024 };

/**
 * The methods that the main thread calls on a worker thread. The main thread gives each task an id, so that it can
 * cancel the task.
 */
export class Service {
  readonly #core: Core;
  readonly #log: Log;
  readonly #overload: OverloadGuard;
  readonly #running = new Map<number, AbortController>();
  readonly #streams = new Map<number, Stream>();
  readonly #relays = new Map<number, RecordedResponse>();
  /** The gateway is loaded on first use, because most threads never need it. */
  readonly #gateway = once(async () => new (await import('../../gateway/gateway.ts')).Gateway(this.#core));

  constructor(core: Core, log: Log) {
    this.#core = core;
    this.#log = log;
    this.#overload = new OverloadGuard(core.ledger.store.backlog, core.config.server);
  }

  /** Returns once the thread has opened the store. */
  ready(): void {}

  async answer(taskId: number, call: Call, trace: IncomingHttpHeaders): Promise<ResponseHead | JsonAnswer> {
    const state: CallState = { requestId: call.caller.requestId, signal: this.#begin(taskId) };
    const response = await this.#core.tracing
      .run(() => this.#admit(call, state), trace)
      .catch((error) => problemResponse(recordProblem(state, error)));
    if ('isJson' in response) {
      this.#running.delete(taskId);
      return { ...response, bytes: transferable(response.bytes) };
    }
    const { status, body, headers } = response;
    const minBytes = MIN_BYTES[headers.get('content-type') ?? ''];
    const isStream = body !== null && minBytes !== undefined;
    if (isStream) this.#streams.set(taskId, { reader: body.getReader(), minBytes, state });
    else this.#running.delete(taskId);
    const bytes = body && !isStream ? new Uint8Array(await response.arrayBuffer()) : undefined;
    return { status, headers: [...headers], isStream, bytes, code: state.code, cause: state.cause };
  }

  /**
   * Returns the next chunk of a stream, or one without bytes at the end. Chunks are read on demand, so that a slow
   * client slows the export down.
   */
  async read(taskId: number): Promise<BodyChunk> {
    const stream = this.#streams.get(taskId);
    if (!stream) throw new Error('The stream has been lost');
    const chunks: Uint8Array[] = [];
    let length = 0;
    while (length < stream.minBytes) {
      const { value } = await stream.reader.read();
      if (!value) break;
      chunks.push(value);
      length += value.length;
    }
    const { code, cause } = stream.state;
    return { bytes: length > 0 ? new Uint8Array(Buffer.concat(chunks)) : undefined, code, cause };
  }

  /** Starts to answer a gateway request. The response and any error are fetched with `continueRelay`. */
  beginRelay(taskId: number, call: RelayCall, trace: IncomingHttpHeaders): void {
    const [signal, response] = [this.#begin(taskId), new RecordedResponse()];
    const target = { ...call.target, base: new URL(call.target.base) };
    const relay = async () => {
      this.#overload.assertStoreHasRoom();
      this.#overload.assertMayWrite(call.caller.profile);
      const gateway = await this.#gateway();
      await gateway.relay({ ...call, body: bufferOver(call.body), target }, response, signal, response.report);
    };
    this.#relays.set(taskId, response);
    void response.finishAfter(this.#core.tracing.run(relay, trace));
  }

  async continueRelay(taskId: number): Promise<RelayProgress> {
    const progress = await this.#relays.get(taskId)?.take();
    if (!progress) throw new Error('The reply has been lost');
    if (progress.isLast) for (const tasks of [this.#relays, this.#running]) tasks.delete(taskId);
    return progress;
  }

  /** Runs every profile's jobs as they become due, until the task is cancelled. */
  runJobs(taskId: number, busy: BusyFlag): Promise<void> {
    return scheduleJobs(this.#core, {
      signal: this.#begin(taskId),
      pauseAfter: (workedMs) => pauseAfter(busy, workedMs),
      onReceipt: ({ job, status }, profile) => status === 'failed' && this.#log({ job, status, profile }),
      onError: (error) => this.#log({ job: 'scheduler', code: error.code, cause: loggableCause(error) }),
    });
  }

  async cancel(taskId: number): Promise<void> {
    const [running, stream] = [this.#running.get(taskId), this.#streams.get(taskId)];
    this.#running.delete(taskId);
    this.#streams.delete(taskId);
    running?.abort();
    await stream?.reader.cancel();
  }

  close(): Promise<void> {
    return closeCore(this.#core);
  }

  #begin(taskId: number): AbortSignal {
    const controller = new AbortController();
    this.#running.set(taskId, controller);
    return controller.signal;
  }

  /**
   * Checks for overload and handles the call. The check is repeated here because each thread has its own store queues.
   */
  async #admit(call: Call, state: CallState): Promise<Response | JsonAnswer> {
    this.#overload.assertStoreHasRoom();
    if (call.kind === 'mcp' || !routeOf(call.operation).operation.readOnly)
      this.#overload.assertMayWrite(call.caller.profile);
    return answerCall(this.#core, call, state);
  }
}
