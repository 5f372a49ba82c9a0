interface Ticket {
  since: number;
}

/** Counts the transactions that have not begun yet, so that a server can reject requests before they pile up. */
export class Backlog {
  /**
   * There is one queue for each profile's writers, and one under the key null for all who wait for a connection. A set
   * keeps insertion order, so a queue's first ticket is its oldest.
   */
  readonly #queues = new Map<string | null, Set<Ticket>>();

  /**
   * Joins a profile's queue of writers or, for null, the queue for a connection. Returns a function that leaves the
   * queue.
   */
  join(profile: string | null): () => void {
    const ticket = { since: performance.now() };
    const queue = this.#queues.get(profile) ?? new Set();
    this.#queues.set(profile, queue.add(ticket));
    return () => {
      if (queue.delete(ticket) && queue.size === 0) this.#queues.delete(profile);
    };
  }

  /** Returns a queue's length, and how many milliseconds its oldest member has waited. */
  of(profile: string | null): { length: number; wait: number } {
    const queue = this.#queues.get(profile) ?? new Set<Ticket>();
    const [oldest] = queue;
    return { length: queue.size, wait: oldest ? performance.now() - oldest.since : 0 };
  }
}
