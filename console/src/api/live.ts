import { useEffect, useState } from 'react';
import { checkSignInOn, refresh } from './queries.ts';
import { get } from './request.ts';

const PAUSE = 2000;
/** On a store that never rests, a console takes no more than a tenth of the server's time. */
const REST_FACTOR = 9;
const LONGEST_PAUSE = 30_000;

const latest = async (signal?: AbortSignal): Promise<number> =>
  (await get<{ seq: number }>('/ledger/latest', signal)).seq;

let seen: number | undefined;

/** Before the first view reads anything, so that no change falls between the two. */
export async function markLedger(): Promise<void> {
  seen = await latest().catch(() => undefined);
}

/** Refreshes the views whenever the ledger moves. Says whether the server answers. */
export function useLiveUpdates(): boolean {
  const [isLive, setLive] = useState(true);
  useEffect(() => {
    const stop = new AbortController();
    const poll = async () => {
      if (stop.signal.aborted) return;
      const start = performance.now();
      try {
        if (!document.hidden) {
          const seq = await latest(stop.signal);
          setLive(true);
          if (seen !== seq) await refresh();
          seen = seq;
        }
      } catch (error) {
        if (stop.signal.aborted) return;
        seen = undefined;
        setLive(false);
        checkSignInOn(error);
      }
      setTimeout(poll, Math.min(LONGEST_PAUSE, Math.max(PAUSE, (performance.now() - start) * REST_FACTOR)));
    };
    setTimeout(poll, PAUSE);
    return () => stop.abort();
  }, []);
  return isLive;
}

/** An expiry does not move the ledger. From that time on the views are read again, until the server agrees and `at` changes. */
export function useRefreshFrom(at: string | undefined): void {
  useEffect(() => {
    if (!at) return;
    const timer = setInterval(() => !document.hidden && Date.parse(at) <= Date.now() && refresh(), PAUSE);
    return () => clearInterval(timer);
  }, [at]);
}
