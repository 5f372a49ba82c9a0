import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Store } from '../store/index.ts';
import type { RecentTexts, SharedView } from './recent-texts.ts';
import type { View } from './view.ts';

interface ReadableLedger {
  store: Store;
  read<Result>(profile: string, work: (view: View) => Promise<Result>, hints: { mayShare: true }): Promise<Result>;
}

type Reader = (view: SharedView) => Promise<unknown>;

/**
 * Runs several reads of one profile in one transaction. The transaction begins after the last read has joined, so each
 * read sees every earlier write.
 */
export class SharedReads {
  readonly #ledger: ReadableLedger;
  readonly #recentTexts: RecentTexts;
  readonly #gathering = new Map<string, { readers: Reader[]; results: Promise<PromiseSettledResult<unknown>[]> }>();

  constructor(ledger: ReadableLedger, recentTexts: RecentTexts) {
    this.#ledger = ledger;
    this.#recentTexts = recentTexts;
  }

  async run<Result>(profile: string, work: (view: SharedView) => Promise<Result>): Promise<Result> {
    const { readers, results } = this.#gathering.get(profile) ?? this.#gather(profile);
    const at = readers.push(work) - 1;
    const result = (await results)[at] as PromiseSettledResult<Result>;
    if (result.status === 'rejected') throw this.#ledger.store.explain(result.reason);
    return result.value;
  }

  #gather(profile: string) {
    const readers: Reader[] = [];
    const results = nextTurn().then(() => {
      this.#gathering.delete(profile);
      const readAll = (view: View) => {
        const shared = this.#recentTexts.through(view);
        return Promise.allSettled(readers.map((read) => read(shared)));
      };
      return this.#ledger.read(profile, readAll, { mayShare: true });
    });
    this.#gathering.set(profile, { readers, results });
    return { readers, results };
  }
}
