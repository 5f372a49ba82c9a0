// The gateway runs on a worker thread, but only the main thread can write to a socket. So the worker records what the
// gateway does to its response as steps, and the main thread fetches those steps and repeats them on the real response.
import { once } from 'node:events';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { PassThrough, Writable } from 'node:stream';
import { DocketError, toDocketError } from '../../../base/index.ts';
import type { RelayResponse } from '../../gateway/forward-reply.ts';
import type { GatewayRequest } from '../../gateway/gateway.ts';
import type { RequestState } from '../observation.ts';

/** A gateway request as it is sent to a thread. A URL cannot be sent, and a Buffer arrives as a Uint8Array. */
export interface RelayCall extends Omit<GatewayRequest, 'body' | 'target'> {
  body: Uint8Array;
  target: Omit<GatewayRequest['target'], 'base'> & { base: string };
}

type Step =
  | { kind: 'header'; name: string; value: string }
  | { kind: 'head'; status: number; headers: OutgoingHttpHeaders }
  | { kind: 'flush' }
  | { kind: 'body'; bytes: Uint8Array }
  | { kind: 'end' }
  | ({ kind: 'error' } & Pick<DocketError, 'code' | 'message' | 'hint' | 'details'>);

export interface RelayProgress {
  steps: Step[];
  /** What the gateway has noted for the request's log line so far. */
  report: Partial<RequestState>;
  isLast: boolean;
}

/** The response that the gateway writes to on a worker thread. A slow client slows its writes down, as a socket would. */
export class RecordedResponse extends Writable implements RelayResponse {
  readonly report: Partial<RequestState> = {};
  readonly #steps = new PassThrough({ objectMode: true });

  setHeader(name: string, value: string): void {
    this.#add({ kind: 'header', name, value });
  }

  writeHead(status: number, headers: OutgoingHttpHeaders): this {
    this.#add({ kind: 'head', status, headers });
    return this;
  }

  flushHeaders(): void {
    this.#add({ kind: 'flush' });
  }

  override _write(chunk: Buffer, _: BufferEncoding, done: () => void): void {
    // The bytes are copied, because a small Buffer would take Node's whole shared pool with it to the other thread.
    this.#add({ kind: 'body', bytes: new Uint8Array(chunk) }, done);
  }

  /** Adds the last step once `relayed` has settled and everything that it wrote has become a step. */
  async finishAfter(relayed: Promise<void>): Promise<void> {
    const last = await relayed.then((): Step => ({ kind: 'end' }), errorStepOf);
    await new Promise((resolve) => this.end(resolve));
    this.#add(last);
  }

  /** Waits for a step, and returns all that there are. */
  async take(): Promise<RelayProgress> {
    if (this.#steps.readableLength === 0) await once(this.#steps, 'readable');
    const steps: Step[] = [];
    for (let step = this.#steps.read(); step; step = this.#steps.read()) steps.push(step);
    const isLast = steps.some(({ kind }) => kind === 'end' || kind === 'error');
    return { steps, report: this.report, isLast };
  }

  #add(step: Step, done?: () => void): void {
    this.#steps.write(step, done);
  }
}

function errorStepOf(thrown: unknown): Step {
  const { code, message, hint, details } = toDocketError(thrown);
  return { kind: 'error', code, message, hint, details };
}

/**
 * Repeats a thread's steps on the real response, and throws the gateway's error if it failed. It goes on to the last
 * step even if the client has left, so that a shutdown waits until the call's outcome is recorded.
 */
export async function replay(
  next: () => Promise<RelayProgress>,
  response: ServerResponse,
  state: RequestState,
): Promise<void> {
  for (;;) {
    const { steps, report, isLast } = await next();
    Object.assign(state, report);
    for (const step of steps) apply(step, response);
    if (isLast) return;
    if (response.writableNeedDrain) await once(response, 'drain', { signal: state.signal }).catch(() => {});
  }
}

function apply(step: Step, response: ServerResponse): unknown {
  switch (step.kind) {
    case 'header':
      return response.setHeader(step.name, step.value);
    case 'head':
      return response.writeHead(step.status, step.headers);
    case 'flush':
      return response.flushHeaders();
    case 'body':
      return response.write(step.bytes);
    case 'end':
      return response.end();
    case 'error':
      throw new DocketError(step.code, step.message, step);
  }
}
