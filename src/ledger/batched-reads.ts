import { setImmediate as nextTurn } from 'node:timers/promises';
import { KeyedQueue } from '../base/index.ts';
import type { BatchedView } from './recent-texts.ts';

/** Runs `work` in a read transaction on a profile. */
type OpenRead = <Result>(profile: string, work: (view: BatchedView) => Promise<Result>) => Promise<Result>;

type Reader = (view: BatchedView) => Promise<unknown>;

/**
 * Runs several reads of one profile in one transaction. The transaction begins after the last read has joined, so each
 * read sees every earlier write. It also waits until the profile's previous transaction has ended, so a later read never
 * sees an older snapshot. A packet relies on that to notice an erasure.
 */
export class BatchedReads {
  readonly #open: OpenRead;
  readonly #gathering = new Map<string, { readers: Reader[]; results: Promise<PromiseSettledResult<unknown>[]> }>();

  readonly #batches = new KeyedQueue<string>();

  constructor(open: OpenRead) {
    this.#open = open;
  }

  async run<Result>(profile: string, work: (view: BatchedView) => Promise<Result>): Promise<Result> {
    const { readers, results } = this.#gathering.get(profile) ?? this.#gather(profile);
    const at = readers.push(work) - 1;
    const result = (await results)[at] as PromiseSettledResult<Result>;
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  }

  #gather(profile: string) {
    const readers: Reader[] = [];
    const turnEnded = nextTurn();
    const results = this.#batches.run(profile, async () => {
      await turnEnded;
      this.#gathering.delete(profile);
      return this.#open(profile, (view) => Promise.allSettled(readers.map((read) => read(view))));
    });
    this.#gathering.set(profile, { readers, results });
    return { readers, results };
  }
}
