import { DocketError } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import { purgeIndex } from '../search/index.ts';

export interface ScrubServices {
  ledger: Ledger;
  /** Set within `withOneScrub`. An erasure then calls this in place of scrubbing. */
  deferScrub?: (() => void) | undefined;
}

/** Clears what erasures have left in the index and the files. It takes time in proportion to the whole store. */
export async function scrub({ ledger: { store }, deferScrub }: ScrubServices): Promise<void> {
  if (deferScrub) return deferScrub();
  try {
    await purgeIndex(store);
    await store.dialect.scrub();
  } catch (cause) {
    const { message } = store.explain(cause);
    throw new DocketError('storage_error', `It is erased, but copies may remain in the store's files. ${message}`, {
      hint: 'Run the same erasure again.',
      cause,
    });
  }
}

/** Scrubs once after all the erasures in `work`, and also if an earlier process ended before its own scrub. */
export async function withOneScrub<Services extends ScrubServices, Result>(
  services: Services,
  work: (services: Services) => Promise<Result>,
): Promise<Result> {
  const { store } = services.ledger;
  let isOwed = false;
  try {
    return await work({
      ...services,
      deferScrub() {
        isOwed = true;
      },
    });
  } finally {
    if (isOwed || (await store.query(store.dialect.fullText.isScrubOwed))) await scrub(services);
  }
}
