import type { Config } from '../base/index.ts';
import type { Journal, Ledger } from '../ledger/index.ts';
import type { Outbox } from '../webhooks/index.ts';
import type { SessionRow } from './session-store.ts';

export interface SessionServices {
  config: Config;
  ledger: Ledger;
  outbox: Outbox;
  /** Exports a session as a context pack, in the transaction that closes it. Used if `sessions.exportOnClose` is on. */
  exportOnClose(journal: Journal, session: SessionRow): Promise<unknown>;
  /** Set if Docket learns from closed sessions in the background. */
  learner?: { nudge(profile: string): void } | undefined;
}
