import { type Config, DocketError, SECOND, sum } from '../../base/index.ts';
import type { Backlog } from '../../store/index.ts';

/**
 * Bodies of this size or more count toward the memory limit. For smaller ones, the limit on waiting requests is enough.
 */
const LARGE_BODY = 256 * 1024;
const MAX_FULL_BODIES = 8;
const MAX_WAITING = 1000;

const overloaded = (message: string): DocketError =>
  new DocketError('storage_error', message, {
    hint: 'Nothing was done. Send the request again later.',
    details: { overloaded: true },
  });

/**
 * Rejects a request if its worker thread has too many already. The main thread checks this, because a busy worker
 * cannot respond. `requests` has the profile of each request on the thread. One profile may have only half of the
 * allowed number, so that it cannot get the requests of other profiles refused.
 */
export function assertThreadHasRoom(
  requests: ReadonlyMap<number, string>,
  profile: string,
  { maxWaiting = MAX_WAITING }: Config['server'],
): void {
  if (requests.size >= maxWaiting) throw overloaded('The server is overloaded: too many requests wait for a thread');
  const share = maxWaiting / 2;
  if (requests.size >= share && sum(requests.values(), (other) => Number(other === profile)) >= share)
    throw overloaded('The profile is overloaded: too many of its requests wait for a thread');
}

/** Rejects a request immediately with 503 when the queue that it would join is too long or too slow. */
export class OverloadGuard {
  readonly #backlog: Backlog;
  readonly #settings: Config['server'];
  #heldBytes = 0;

  constructor(backlog: Backlog, settings: Config['server']) {
    this.#backlog = backlog;
    this.#settings = settings;
  }

  assertStoreHasRoom(): void {
    if (this.#isFull(null)) throw overloaded('The server is overloaded: too many requests wait for the store');
  }

  /** Checks one profile's write queue, so that a stuck or flooded profile does not affect the others. */
  assertMayWrite(profile: string): void {
    if (this.#isFull(profile)) throw overloaded('The profile is overloaded: its earlier writes are still waiting');
  }

  /** Runs `work`, and counts its request body toward the memory limit until it ends. */
  async withBodyInMemory<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
    if (bytes < LARGE_BODY) return work();
    if (this.#heldBytes + bytes > MAX_FULL_BODIES * this.#settings.maxBodyBytes)
      throw overloaded('The server is overloaded: too many large requests are under way');
    this.#heldBytes += bytes;
    return work().finally(() => {
      this.#heldBytes -= bytes;
    });
  }

  #isFull(queue: string | null): boolean {
    const { maxWaiting = MAX_WAITING, maxWaitSeconds = 5 } = this.#settings;
    const { length, wait } = this.#backlog.of(queue);
    return length >= maxWaiting || wait > maxWaitSeconds * SECOND;
  }
}
