import type { Config } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import type { Outbox } from '../webhooks/index.ts';

export interface Services {
  config: Config;
  ledger: Ledger;
  outbox: Outbox;
  /** Set if closed sessions are learned in the background. */
  learner?: { nudge(profile: string): void } | undefined;
}
