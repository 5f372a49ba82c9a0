import { type Config, HOUR, isoTime, MINUTE, messageOf, newId, outboundFetch, SECOND } from '../base/index.ts';
import type { Journal, Ledger } from '../ledger/index.ts';
import type { Tables } from '../store/index.ts';
import { signedHeaders } from './signature.ts';

type OutboxEvent = Tables['outbox'];

const TIME_LIMIT = 10 * SECOND;
const FIRST_RETRY_DELAY = MINUTE;
const MAX_RETRY_DELAY = 6 * HOUR;
const EVENTS_PER_ROUND = 1000;

/**
 * Delivers events to the webhook at least once. An event is stored in the transaction that caused it, and is kept until
 * the webhook accepts it.
 */
export class Outbox {
  readonly #ledger: Ledger;
  readonly #webhook: Config['webhook'];
  readonly #fetch: typeof fetch;
  #sending: Promise<unknown> = Promise.resolve();

  constructor(ledger: Ledger, config: Config) {
    this.#ledger = ledger;
    this.#webhook = config.webhook;
    this.#fetch = outboundFetch(config);
  }

  async add({ rows, profile, now }: Journal, type: string, data: object): Promise<void> {
    if (!this.#webhook) return;
    const body = JSON.stringify({ type, timestamp: isoTime(now), data: { profile, ...data } });
    await rows.insert('outbox', [{ profile, id: newId(), body, attempts: 0, due_at: now, problem: null }]);
  }

  waiting({ db, profile }: Journal): Promise<{ problem: string | null }[]> {
    return db.selectFrom('outbox').select('problem').where('profile', '=', profile).execute();
  }

  /** Sends the events that are due, after any delivery that is in progress. */
  flush(): Promise<void> {
    const round = this.#sending.then(() => this.#sendDue());
    this.#sending = round.catch(() => {});
    return round;
  }

  /** Starts sending in the background. Events that fail stay in the outbox. */
  nudge(): void {
    this.flush().catch(() => {});
  }

  async settled(): Promise<void> {
    await this.#sending;
  }

  async #sendDue(): Promise<void> {
    const webhook = this.#webhook;
    if (!webhook) return;
    const { store, clock } = this.#ledger;
    const due = await store.read((db) =>
      db
        .selectFrom('outbox')
        .selectAll()
        .where('due_at', '<=', Math.floor(clock()))
        .orderBy('due_at')
        .limit(EVENTS_PER_ROUND)
        .execute(),
    );
    for (const event of due) {
      if (!(await this.#claim(event))) continue;
      const problem = await post(this.#fetch, webhook, event, clock()).catch((error) =>
        messageOf(error.cause ?? error),
      );
      await this.#ledger.writeDerived(event.profile, async ({ rows }) => {
        if (problem === undefined) await rows.delete('outbox', { id: event.id });
        else await rows.update('outbox', { id: event.id }, { problem });
      });
      // The round stops at the first failure, because the remaining events would probably fail too, each after its own
      // timeout.
      if (problem !== undefined) return;
    }
  }

  /**
   * Claims an event by scheduling its next attempt before sending it. Other processes then skip it, and a crash loses
   * nothing.
   */
  #claim({ profile, id, attempts }: OutboxEvent): Promise<boolean> {
    const { clock } = this.#ledger;
    const next = {
      attempts: attempts + 1,
      due_at: Math.floor(clock()) + Math.min(FIRST_RETRY_DELAY * 2 ** attempts, MAX_RETRY_DELAY),
    };
    return this.#ledger.writeDerived(
      profile,
      async ({ rows }) => (await rows.update('outbox', { id, attempts }, next)) > 0,
    );
  }
}

/** Posts one event. Returns a description of the problem, or undefined on success. */
async function post(
  send: typeof fetch,
  webhook: NonNullable<Config['webhook']>,
  { id, body }: OutboxEvent,
  now: number,
): Promise<string | undefined> {
  const secret = webhook.secret ?? process.env[webhook.secretEnv ?? ''];
  if (!secret) return `the variable ${webhook.secretEnv} is not set`;
  const response = await send(webhook.url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...signedHeaders(secret, `msg_${id}`, now, body) },
    body,
    redirect: 'manual',
    signal: AbortSignal.timeout(TIME_LIMIT),
  });
  await response.body?.cancel();
  return response.ok ? undefined : `the webhook answered ${response.status}`;
}
