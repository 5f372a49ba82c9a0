import { type Config, DocketError, SECOND } from '../../base/index.ts';
import type { Backlog } from '../../store/index.ts';

/** Smaller bodies are bounded well enough by the number of requests that may wait. */
const LARGE_BODY = 256 * 1024;
const MAX_FULL_BODIES = 8;
const MAX_WAITING = 1000;

const overloaded = (message: string): DocketError =>
  new DocketError('storage_error', message, {
    hint: 'Nothing was done. Send the request again later.',
    details: { overloaded: true },
  });

/** A thread that is computing cannot refuse a request, so the main thread counts what it has handed over. */
export function assertThreadHasRoom(requests: number, { maxWaiting = MAX_WAITING }: Config['server']): void {
  if (requests >= maxWaiting) throw overloaded('The server is overloaded: too many requests wait for a thread');
}

/** Turns a request away at once, with a 503, when it would only add to a queue that is not moving. */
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

  /** A profile that is stuck or flooded turns away only its own writes. */
  assertMayWrite(profile: string): void {
    if (this.#isFull(profile)) throw overloaded('The profile is overloaded: its earlier writes are still waiting');
  }

  /** Runs the work on a body, which stays in memory in parsed form until that work ends. */
  async holding<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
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
