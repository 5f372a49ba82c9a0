import type { Ledger } from '../ledger/index.ts';
import type { Outbox } from '../webhooks/index.ts';

export interface PackServices {
  ledger: Ledger;
  outbox: Outbox;
}
