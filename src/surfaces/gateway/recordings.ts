/** A client on this machine is often woken on our core, and would wait there until we had recorded. */
const HEAD_START_MS = 2;

/** Records of replies that have already been passed on. */
export class Recordings {
  readonly #starters = new Set<() => void>();
  readonly #unfinished = new Set<Promise<unknown>>();

  /** Runs `record` once the client has had time to read, or as soon as something waits for it. */
  add(record: () => Promise<void>): Promise<void> {
    const recording = new Promise<void>((resolve) => {
      const start = () => {
        clearTimeout(timer);
        this.#starters.delete(start);
        resolve();
      };
      const timer = setTimeout(start, HEAD_START_MS);
      this.#starters.add(start);
    })
      .then(record)
      .finally(() => this.#unfinished.delete(recording));
    this.#unfinished.add(recording);
    return recording;
  }

  async settled(): Promise<void> {
    for (const start of this.#starters) start();
    await Promise.allSettled(this.#unfinished);
  }
}
