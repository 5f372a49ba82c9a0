import { Readable } from 'node:stream';
import type { Live } from '../base/index.ts';

export interface TextStream<Result> extends AsyncIterable<string> {
  /** Settles when the reply has ended and is on the ledger, whether or not anyone iterates. */
  readonly result: Promise<Result>;
}

export function textStream<Result>(
  start: (live: Live) => Promise<Result>,
  signal: AbortSignal | undefined,
): TextStream<Result> {
  const left = new AbortController();
  const pieces = new Readable({ objectMode: true, read() {} });
  const result = start({
    onText: (text) => pieces.push(text),
    signal: signal ? AbortSignal.any([signal, left.signal]) : left.signal,
  });
  const ended = result.catch(() => {}).then(() => pieces.push(null));
  return {
    result,
    async *[Symbol.asyncIterator]() {
      try {
        yield* pieces.iterator({ destroyOnReturn: false });
        await result;
      } finally {
        left.abort();
        await ended;
      }
    },
  };
}
