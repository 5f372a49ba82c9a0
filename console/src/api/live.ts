import { useEffect, useState } from 'react';
import { refresh, signOutOn } from './queries.ts';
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
        signOutOn(error);
      }
      setTimeout(poll, Math.min(LONGEST_PAUSE, Math.max(PAUSE, (performance.now() - start) * REST_FACTOR)));
    };
    setTimeout(poll, PAUSE);
    return () => stop.abort();
  }, []);
  return isLive;
}
