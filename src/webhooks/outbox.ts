import { type Config, HOUR, isoTime, MINUTE, messageOf, newId, outboundFetch, SECOND } from '../base/index.ts';
import type { Journal, Ledger } from '../ledger/index.ts';
import type { Tables } from '../store/index.ts';
import { signedHeaders } from './signature.ts';

type Event = Tables['outbox'];

const TIME_LIMIT = 10 * SECOND;
const FIRST_PAUSE = MINUTE;
const LONGEST_PAUSE = 6 * HOUR;
const EVENTS_PER_ROUND = 1000;

/** Events are stored with what caused them, and stay until the webhook has taken them. It may get one twice. */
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

  /** Sends what is due, after any sending that is under way. */
  flush(): Promise<void> {
    const round = this.#sending.then(() => this.#sendDue());
    this.#sending = round.catch(() => {});
    return round;
  }

  /** Starts sending, and keeps no caller waiting. What fails stays in the outbox. */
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
      // The rest would only fail as well, each after its own wait.
      if (problem !== undefined) return;
    }
  }

  /** Counts the attempt before it is made, so that other processes leave the event alone and a crash loses nothing. */
  #claim({ profile, id, attempts }: Event): Promise<boolean> {
    const { clock } = this.#ledger;
    const next = {
      attempts: attempts + 1,
      due_at: Math.floor(clock()) + Math.min(FIRST_PAUSE * 2 ** attempts, LONGEST_PAUSE),
    };
    return this.#ledger.writeDerived(
      profile,
      async ({ rows }) => (await rows.update('outbox', { id, attempts }, next)) > 0,
    );
  }
}

/** Gives what went wrong, if anything did. */
async function post(
  send: typeof fetch,
  webhook: NonNullable<Config['webhook']>,
  { id, body }: Event,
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
