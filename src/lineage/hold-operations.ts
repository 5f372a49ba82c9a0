import * as z from 'zod';
import { type Config, nameSchema, operationFactory, type RunOperation } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import { eraseDeferred } from './erase.ts';
import { type Hold, holdSchema, holdsOf, liftHold, placeHold } from './holds.ts';
import { scrub } from './scrub.ts';

interface Services {
  config: Config;
  ledger: Ledger;
}

const operation = operationFactory<Services>();

const place = operation({
  name: 'holds.place',
  summary: 'Puts the profile under a legal hold. Nothing in it is erased until every hold is lifted.',
  role: 'owner',
  input: z.strictObject({ reason: z.string().trim().min(1, 'must not be empty').max(2000) }),
  output: holdSchema,
  handle: ({ ledger }, caller, { reason }) => ledger.write(caller, (journal) => placeHold(journal, reason)),
});

const list = operation({
  name: 'holds.list',
  summary: "Lists the profile's legal holds, including lifted ones, newest first.",
  role: 'owner',
  readOnly: true,
  input: z.strictObject({}),
  output: z.array(holdSchema),
  handle: ({ ledger }, { profile }) => ledger.read(profile, holdsOf),
});

const lift = operation({
  name: 'holds.lift',
  summary: 'Lifts a legal hold. Only the operator, or the key that placed the hold, may do this.',
  role: 'owner',
  input: z.strictObject({ id: nameSchema }),
  output: holdSchema,
  async handle(services, caller, { id }) {
    const { hold, hasErased } = await services.ledger.write(caller, async (journal) => {
      const { hold, isLast } = await liftHold(journal, id);
      return { hold, hasErased: isLast && (await eraseDeferred(journal, services.config)) };
    });
    if (hasErased) await scrub(services);
    return hold;
  },
});

/** Manages legal holds, which stop anything in the profile from being erased. */
export interface HoldsApi {
  /**
   * Stops erasure, forgetting and retention in the profile until the hold is lifted.
   *
   * @example
   * const { id } = await client.holds.place({ reason: 'Case 2030-114' });
   */
  place(hold: { reason: string }): Promise<Hold>;
  /**
   * Lists the profile's legal holds, including lifted ones, newest first.
   *
   * @example
   * const holds = await client.holds.list();
   */
  list(): Promise<Hold[]>;
  /**
   * Lifts a legal hold, given its id or the start of its id.
   *
   * @example
   * const { id } = await client.holds.place({ reason: 'Case 2030-114' });
   * await client.holds.lift(id);
   */
  lift(id: string): Promise<Hold>;
}

export const holdsApi = (run: RunOperation<Services>): HoldsApi => ({
  place: (hold) => run(place, hold),
  list: () => run(list, {}),
  lift: (id) => run(lift, { id }),
});

export const HOLD_OPERATIONS = [place, list, lift];
