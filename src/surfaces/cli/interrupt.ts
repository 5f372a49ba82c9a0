const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const running = new Set<AbortController>();

/**
 * Runs `work` with a signal that the first Ctrl-C aborts, so that the work can record its outcome. A second Ctrl-C ends
 * the process.
 */
export async function interruptibly<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const stop = new AbortController();
  const abort = () => stop.abort();
  for (const name of SIGNALS) process.once(name, abort);
  running.add(stop);
  try {
    return await work(stop.signal);
  } finally {
    running.delete(stop);
    for (const name of SIGNALS) process.off(name, abort);
  }
}

/** Aborts all interruptible work, and returns whether there was any. */
export function interrupt(): boolean {
  for (const stop of running) stop.abort();
  return running.size > 0;
}
