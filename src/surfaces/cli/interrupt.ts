const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const running = new Set<AbortController>();

/** The first Ctrl-C asks the work to stop, so that it can record how it ended. A second one ends the process. */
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

/** Asks all such work to stop, and says whether there is any. */
export function interrupt(): boolean {
  for (const stop of running) stop.abort();
  return running.size > 0;
}
