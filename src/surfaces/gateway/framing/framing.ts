import { DocketError } from '../../../base/index.ts';
import type { ReplyEvent } from '../../../interception/index.ts';

export type WireEvent = ReplyEvent<string | Uint8Array>;

/** Splits the bytes of a streamed reply into events. */
export interface Framing {
  push(chunk: Buffer): WireEvent[];
  /** Returns the remaining events when the stream ends. */
  end(): WireEvent[];
}

const MAX_EVENT_BYTES = 64 * 1024 * 1024;

export function assertEventFits(length: number): void {
  if (length > MAX_EVENT_BYTES) throw new DocketError('model_error', 'An event of the reply is larger than 64 MiB');
}
