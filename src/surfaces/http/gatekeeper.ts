import type { IncomingMessage } from 'node:http';
import { parse as parseCookies } from 'hono/utils/cookie';
import { Authenticator, callerOf, type KeyRow } from '../../access/index.ts';
import { type Caller, DocketError } from '../../base/index.ts';
import type { Core } from '../../core.ts';
import { RateLimit } from './limits.ts';
import type { Visit } from './observation.ts';
import { OverloadGuard } from './overload.ts';

const FAILURES_PER_MINUTE = 600;
const MAX_USER_AGENT_LENGTH = 100;

export const headerOf = ({ headers }: IncomingMessage, name: string): string | undefined => [headers[name]].flat()[0];

export const bearerOf = (request: IncomingMessage): string | undefined =>
  /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];

/** Browsers share cookies among the ports of a host, so each server names its own. */
export const cookieName = ({ headers }: IncomingMessage): string =>
  `docket${/:(\d+)$/.exec(headers.host ?? '')?.[1] ?? ''}`;

/** Turns a request's credentials into its caller, within the rate. */
export class Gatekeeper {
  readonly overload: OverloadGuard;
  readonly #authenticator: Authenticator;
  readonly #requests: RateLimit;
  readonly #failures: RateLimit;

  constructor(core: Core) {
    this.overload = new OverloadGuard(core.ledger.store.backlog, core.config.server);
    this.#authenticator = new Authenticator(core.ledger);
    this.#requests = new RateLimit(core.config.server.requestsPerMinute, core.ledger.clock);
    this.#failures = new RateLimit(FAILURES_PER_MINUTE, core.ledger.clock);
  }

  /** A client that keeps sending bad keys gets 429 for them. Good keys from its address still work. */
  async counting<Result>(visit: Visit, attempt: Promise<Result>): Promise<Result> {
    try {
      return await attempt;
    } catch (error) {
      if (error instanceof DocketError && error.code === 'unauthorized') this.#failures.take(visit.client);
      throw error;
    }
  }

  async keyOf(request: IncomingMessage, visit: Visit, key = bearerOf(request)): Promise<KeyRow> {
    const ticket = key || request.headers.authorization ? undefined : ticketOf(request);
    // The origin has been checked where there is one, and browsers send it with every change.
    if (ticket && request.method !== 'GET' && request.headers.origin === undefined)
      throw new DocketError('forbidden', 'A change by cookie needs an Origin header');
    const row = await this.counting(
      visit,
      ticket ? this.#authenticator.byTicket(ticket) : this.#authenticator.byKey(key),
    );
    visit.keyId = row.id;
    return row;
  }

  async callerOf(request: IncomingMessage, visit: Visit, surface: string, key?: string): Promise<Caller> {
    // Checking a key needs the store too, so this comes first.
    this.overload.assertStoreHasRoom();
    const row = await this.keyOf(request, visit, key);
    const caller = callerOf(row, decoded(headerOf(request, 'docket-profile')), originOf(request, visit, surface));
    visit.profile = caller.profile;
    this.#requests.take(`${row.id} ${caller.profile}`);
    return caller;
  }

  /** Gives the ticket for the console's cookie. */
  async signIn(request: IncomingMessage, visit: Visit, key: string): Promise<string> {
    const { row, ticket } = await this.counting(
      visit,
      this.#authenticator.signIn(key, originOf(request, visit, 'http')),
    );
    visit.keyId = row.id;
    return ticket;
  }

  signOut(request: IncomingMessage, visit: Visit): Promise<void> {
    return this.#authenticator.signOut(ticketOf(request) ?? '', originOf(request, visit, 'http'));
  }
}

const ticketOf = (request: IncomingMessage): string | undefined =>
  parseCookies(request.headers.cookie ?? '')[cookieName(request)];

function originOf({ headers }: IncomingMessage, { requestId, route, client }: Visit, surface: string) {
  const userAgent = headers['user-agent']?.slice(0, MAX_USER_AGENT_LENGTH) ?? '';
  return { requestId, surface, metadata: { route, client, userAgent } };
}

export function decoded(header: string | undefined): string | undefined {
  try {
    return header === undefined ? undefined : decodeURIComponent(Buffer.from(header, 'latin1').toString());
  } catch {
    throw new DocketError('invalid_input', 'A Docket header is not properly percent-encoded');
  }
}
