import { DocketError } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import { purgeIndex } from '../search/index.ts';

export interface ScrubServices {
  ledger: Ledger;
  /** `withOneScrub` sets this function. An erasure then calls it instead of scrubbing at once. */
  deferScrub?: (() => void) | undefined;
}

/**
 * Removes the traces of erased data from the search index and the database files. The time that it takes grows with the
 * size of the whole store.
 */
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

/**
 * Runs `work`, and scrubs once after all its erasures. It also scrubs if an earlier process erased something and exited
 * before scrubbing.
 */
export async function withOneScrub<Services extends ScrubServices, Result>(
  services: Services,
  work: (services: Services) => Promise<Result>,
): Promise<Result> {
  const { store } = services.ledger;
  let needsScrub = false;
  try {
    return await work({
      ...services,
      deferScrub() {
        needsScrub = true;
      },
    });
  } finally {
    if (needsScrub || (await store.query(store.dialect.fullText.isScrubDue))) await scrub(services);
  }
}
