interface Ticket {
  since: number;
}

/** Counts the transactions that have not begun yet, so that a server can turn requests away before they pile up. */
export class Backlog {
  /** A set keeps its order, so each queue's first ticket is its oldest. The key null is the queue for a connection. */
  readonly #queues = new Map<string | null, Set<Ticket>>();

  /** Joins the writers of a profile, or for null those that wait for a connection. Gives the function to leave with. */
  join(profile: string | null): () => void {
    const ticket = { since: performance.now() };
    const queue = this.#queues.get(profile) ?? new Set();
    this.#queues.set(profile, queue.add(ticket));
    return () => {
      if (queue.delete(ticket) && queue.size === 0) this.#queues.delete(profile);
    };
  }

  /** Gives a queue's length, and how many milliseconds its oldest member has waited. */
  of(profile: string | null): { length: number; wait: number } {
    const queue = this.#queues.get(profile) ?? new Set<Ticket>();
    const [oldest] = queue;
    return { length: queue.size, wait: oldest ? performance.now() - oldest.since : 0 };
  }
}
