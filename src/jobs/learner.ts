import { callerFactory, MINUTE } from '../base/index.ts';
import { profilesWithDueSessions } from '../workflows/index.ts';
import { type JobServices, LEARN } from './catalogue.ts';
import { runJobIfDue } from './run-job.ts';

/** Runs the `learn` job inside any process that has the store open, so that `memory.autoLearn` needs no scheduler. */
export class BackgroundLearner {
  readonly #services: () => JobServices;
  readonly #timer = setInterval(() => this.nudge(), MINUTE).unref();
  #work = Promise.resolve();
  readonly #queued = new Set<string | undefined>();

  constructor(services: () => JobServices) {
    this.#services = services;
  }

  /** Starts learning from the due sessions of one profile, or of all profiles, without waiting for the result. */
  nudge(profile?: string): void {
    if (this.#queued.has(profile)) return;
    this.#queued.add(profile);
    // If the store fails, the sessions stay due, and the next round tries them again.
    this.#work = this.#work.then(() => this.#learn(profile)).catch(() => {});
  }

  /** Waits for queued work, so that a session that was just closed is learned from before the process exits. */
  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#work;
  }

  async #learn(only: string | undefined): Promise<void> {
    this.#queued.delete(only);
    const services = this.#services();
    for (const profile of await profilesWithDueSessions(services.ledger, services.config, only))
      await runJobIfDue(services, callerFactory({ profile, role: 'system', surface: 'scheduler' })(), {
        ...LEARN,
        every: 0,
      });
  }
}
