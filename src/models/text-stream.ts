import { Readable } from 'node:stream';
import type { Live } from '../base/index.ts';

/** The text of a reply, piece by piece as it arrives. */
export interface TextStream<Result> extends AsyncIterable<string> {
  /**
   * The final result. It settles once the reply has ended and is on the ledger, even if nobody iterates over the
   * stream.
   */
  readonly result: Promise<Result>;
}

/** Starts a call and turns its `onText` callback into a stream. Leaving the loop over the stream aborts the call. */
export function textStream<Result>(
  start: (live: Live) => Promise<Result>,
  signal: AbortSignal | undefined,
): TextStream<Result> {
  const stopped = new AbortController();
  const pieces = new Readable({ objectMode: true, read() {} });
  const result = start({
    onText: (text) => pieces.push(text),
    signal: signal ? AbortSignal.any([signal, stopped.signal]) : stopped.signal,
  });
  const ended = result.catch(() => {}).then(() => pieces.push(null));
  return {
    result,
    async *[Symbol.asyncIterator]() {
      try {
        yield* pieces.iterator({ destroyOnReturn: false });
        await result;
      } finally {
        stopped.abort();
        await ended;
      }
    },
  };
}
