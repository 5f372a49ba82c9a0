import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** Larger groups were measured to be no faster, and would hold more locks at once.
 */
const MAX_GROUP_SIZE = 16;

/**
 * A group keeps the next one waiting for at most this many milliseconds, so that a slow group delays only its own
 * members. If more are waiting than fit in a group, the next one starts at once. */
const MAX_WAIT_MS = 20;

/**
 * Collects what arrives while a group is running into the next group. Under light load nothing waits, and each group has
 * one member.
 */
export class Grouper<Member> {
  readonly #run: (group: Member[]) => Promise<void>;
  readonly #waiting: Member[] = [];
  #isRunning = false;

  /** `run` must not reject. */
  constructor(run: (group: Member[]) => Promise<void>) {
    this.#run = run;
  }

  add(member: Member): void {
    this.#waiting.push(member);
    if (!this.#isRunning) void this.#runAll();
  }

  async #runAll(): Promise<void> {
    this.#isRunning = true;
    while (this.#waiting.length > 0) {
      // The group begins in the next turn of the event loop, so that the requests that have arrived by then join it.
      await nextTurn();
      const running = this.#run(this.#waiting.splice(0, MAX_GROUP_SIZE));
      if (this.#waiting.length === 0) await Promise.race([running, sleep(MAX_WAIT_MS, undefined, { ref: false })]);
    }
    this.#isRunning = false;
  }
}
