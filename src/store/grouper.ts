import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** Groups are limited to this size, because larger ones were no faster and would hold more locks at once. */
const MAX_GROUP_SIZE = 16;

/**
 * A running group keeps the next group waiting for at most this many milliseconds, so that a slow group delays only its
 * own members. If more members are waiting than fit in one group, the next group starts at once.
 */
const MAX_WAIT_MS = 20;

/**
 * Runs members in groups. The members that arrive while one group is running form the next group. Under light load no
 * member waits, and each group has only one.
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
