const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** The first Ctrl-C asks the work to stop, so that it can record how it ended. A second one ends the process. */
export async function interruptibly<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const stop = new AbortController();
  const abort = () => stop.abort();
  for (const name of SIGNALS) process.once(name, abort);
  try {
    return await work(stop.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
  }
}
