import type { IncomingHttpHeaders } from 'node:http';
import type { ErrorCode } from '../../../base/index.ts';
import { type Core, closeCore } from '../../../core.ts';
import { scheduleJobs } from '../../../jobs/index.ts';
import { answerCall, type Call, type CallVisit, routeOf } from '../calls.ts';
import type { Log } from '../observation.ts';
import { OverloadGuard } from '../overload.ts';
import { causeFor, noteProblem, problemResponse } from '../problems.ts';

export interface ToThread {
  id: number;
  method: keyof Service;
  args: unknown[];
}

export type FromThread =
  { id: number; result: unknown } | { id: number; code: ErrorCode; message: string } | { log: Record<string, unknown> };

/** A piece of an answer, with what the request's log line should say of its failure. */
interface Piece extends Pick<CallVisit, 'code' | 'cause'> {
  bytes: Uint8Array<ArrayBuffer> | undefined;
}

interface Head extends Piece {
  status: number;
  headers: [string, string][];
  /** The body is not in `bytes`, and has to be fetched with `read`. */
  isStream: boolean;
}

interface Stream {
  reader: ReadableStreamDefaultReader<Uint8Array>;
  leastBytes: number;
  visit: CallVisit;
}

/** How many bytes of a stream are gathered into one message. An event goes at once, and an export's short lines together. */
const MIN_BYTES: Record<string, number> = { 'text/event-stream': 1, 'application/x-ndjson': 64 * 1024 };

/** What a worker thread does for the main thread. The main thread numbers each piece of work, so that it can cancel it. */
export class Service {
  readonly #core: Core;
  readonly #log: Log;
  readonly #overload: OverloadGuard;
  readonly #running = new Map<number, AbortController>();
  readonly #streams = new Map<number, Stream>();

  constructor(core: Core, log: Log) {
    this.#core = core;
    this.#log = log;
    this.#overload = new OverloadGuard(core.ledger.store.backlog, core.config.server);
  }

  /** Returns once the thread has opened the store. */
  ready(): void {}

  async answer(work: number, call: Call, trace: IncomingHttpHeaders): Promise<Head> {
    const visit: CallVisit = { requestId: call.caller.requestId, signal: this.#begin(work) };
    const response = await this.#core.tracing
      .run(() => this.#admit(call, visit), trace)
      .catch((error) => problemResponse(noteProblem(visit, error)));
    const { status, body, headers } = response;
    const leastBytes = MIN_BYTES[headers.get('content-type') ?? ''];
    const isStream = body !== null && leastBytes !== undefined;
    if (isStream) this.#streams.set(work, { reader: body.getReader(), leastBytes, visit });
    else this.#running.delete(work);
    const bytes = body && !isStream ? new Uint8Array(await response.arrayBuffer()) : undefined;
    return { status, headers: [...headers], isStream, bytes, code: visit.code, cause: visit.cause };
  }

  /** Gives the next piece of a stream, which has no bytes at the end. Reading only on request makes a slow client slow the export. */
  async read(work: number): Promise<Piece> {
    const stream = this.#streams.get(work);
    if (!stream) throw new Error('The stream has been lost');
    const chunks: Uint8Array[] = [];
    let length = 0;
    while (length < stream.leastBytes) {
      const { value } = await stream.reader.read();
      if (!value) break;
      chunks.push(value);
      length += value.length;
    }
    const { code, cause } = stream.visit;
    return { bytes: length > 0 ? new Uint8Array(Buffer.concat(chunks)) : undefined, code, cause };
  }

  /** Runs every profile's jobs as they fall due, until it is cancelled. */
  runJobs(work: number): Promise<void> {
    return scheduleJobs(this.#core, {
      signal: this.#begin(work),
      onReceipt: ({ job, status }, profile) => status === 'failed' && this.#log({ job, status, profile }),
      onError: (error) => this.#log({ job: 'scheduler', code: error.code, cause: causeFor(error) }),
    });
  }

  async cancel(work: number): Promise<void> {
    const [running, stream] = [this.#running.get(work), this.#streams.get(work)];
    this.#running.delete(work);
    this.#streams.delete(work);
    running?.abort();
    await stream?.reader.cancel();
  }

  close(): Promise<void> {
    return closeCore(this.#core);
  }

  #begin(work: number): AbortSignal {
    const controller = new AbortController();
    this.#running.set(work, controller);
    return controller.signal;
  }

  /** Each thread has its own queues for the store, which the main thread's check cannot see. */
  async #admit(call: Call, visit: CallVisit): Promise<Response> {
    this.#overload.assertStoreHasRoom();
    if (call.kind === 'mcp' || !routeOf(call.operation).operation.readOnly)
      this.#overload.assertMayWrite(call.caller.profile);
    return answerCall(this.#core, call, visit);
  }
}
