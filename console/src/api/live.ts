import { useEffect, useState } from 'react';
import { checkSignInOn, refresh } from './queries.ts';
import { get } from './request.ts';

const PAUSE = 2000;
/**
 * The wait between polls is this multiple of the last refresh's duration, so a console uses at most a tenth of the
 * server's time.
 */
const REST_FACTOR = 9;
const LONGEST_PAUSE = 30_000;

const latest = async (signal?: AbortSignal): Promise<number> =>
  (await get<{ seq: number }>('/ledger/latest', signal)).seq;

let seen: number | undefined;

/** Records the ledger's position. Call it before the first view loads, so that no later change is missed. */
export async function markLedger(): Promise<void> {
  seen = await latest().catch(() => undefined);
}

/** Polls the ledger, and refreshes the views whenever it has a new entry. Returns whether the server is reachable. */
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

/**
 * Refreshes the views repeatedly from the expiry time `at`, until the server reports the expiry and `at` changes.
 * Polling the ledger is not enough, because an expiry adds no entry.
 */
export function useRefreshFrom(at: string | undefined): void {
  useEffect(() => {
    if (!at) return;
    const timer = setInterval(() => !document.hidden && Date.parse(at) <= Date.now() && refresh(), PAUSE);
    return () => clearInterval(timer);
  }, [at]);
}
