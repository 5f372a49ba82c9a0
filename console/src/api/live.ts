import { useEffect, useState } from 'react';
import { refresh, refreshSignInIfRefused } from './queries.ts';
import { get } from './request.ts';

const POLL_MS = 2000;
/**
 * The wait between polls is this multiple of the last refresh's duration, so a console uses at most a tenth of the
 * server's time.
 */
const BACKOFF_FACTOR = 9;
const MAX_POLL_MS = 30_000;

const fetchLatestSeq = async (signal?: AbortSignal): Promise<number> =>
  (await get<{ seq: number }>('/ledger/latest', signal)).seq;

let lastSeenSeq: number | undefined;

/** Records the ledger's position. Call it before the first view loads, so that no later change is missed. */
export async function recordLedgerPosition(): Promise<void> {
  lastSeenSeq = await fetchLatestSeq().catch(() => undefined);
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
          const seq = await fetchLatestSeq(stop.signal);
          setLive(true);
          if (lastSeenSeq !== seq) await refresh();
          lastSeenSeq = seq;
        }
      } catch (error) {
        if (stop.signal.aborted) return;
        lastSeenSeq = undefined;
        setLive(false);
        refreshSignInIfRefused(error);
      }
      setTimeout(poll, Math.min(MAX_POLL_MS, Math.max(POLL_MS, (performance.now() - start) * BACKOFF_FACTOR)));
    };
    setTimeout(poll, POLL_MS);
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
    const timer = setInterval(() => !document.hidden && Date.parse(at) <= Date.now() && refresh(), POLL_MS);
    return () => clearInterval(timer);
  }, [at]);
}
