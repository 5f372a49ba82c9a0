import type { IncomingMessage } from 'node:http';
import { parse as parseCookies } from 'hono/utils/cookie';
import { Authenticator, callerOf, type KeyRow } from '../../access/index.ts';
import { type Caller, DocketError } from '../../base/index.ts';
import type { Core } from '../../core.ts';
import { RateLimit } from './limits.ts';
import type { RequestState } from './observation.ts';
import { OverloadGuard } from './overload.ts';

const FAILURES_PER_MINUTE = 600;
const MAX_USER_AGENT_LENGTH = 100;

export const headerOf = ({ headers }: Pick<IncomingMessage, 'headers'>, name: string): string | undefined =>
  [headers[name]].flat()[0];

export const bearerOf = (request: IncomingMessage): string | undefined =>
  /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];

/**
 * Returns the sign-in cookie's name. It includes the port, because browsers share cookies among all ports of a host.
 */
export const cookieName = ({ headers }: IncomingMessage): string =>
  `docket${/:(\d+)$/.exec(headers.host ?? '')?.[1] ?? ''}`;

/** Authenticates requests, and applies the rate limits and overload checks. */
export class RequestAuthorizer {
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

  /**
   * Awaits an authentication attempt and counts it if it fails. A client that keeps sending bad keys gets 429 for them,
   * while valid keys from its address still work.
   */
  async countingFailures<Result>(state: RequestState, attempt: Promise<Result>): Promise<Result> {
    try {
      return await attempt;
    } catch (error) {
      if (!(error instanceof DocketError && error.code === 'unauthorized')) throw error;
      // The log names a revoked or expired key, so that an operator can see who still uses it.
      if (typeof error.details?.keyId === 'string') state.keyId = error.details.keyId;
      this.#failures.take(state.client);
      throw error;
    }
  }

  async keyOf(request: IncomingMessage, state: RequestState, key = bearerOf(request)): Promise<KeyRow> {
    const ticket = key || request.headers.authorization ? undefined : ticketOf(request);
    // A request that changes data with a cookie must have an Origin header. Browsers always send one, and
    // `assertSameSite` has checked it if it is present.
    if (ticket && request.method !== 'GET' && request.headers.origin === undefined)
      throw new DocketError('forbidden', 'A request that changes data with a cookie needs an Origin header');
    const row = await this.countingFailures(
      state,
      ticket ? this.#authenticator.byTicket(ticket) : this.#authenticator.byKey(key),
    );
    state.keyId = row.id;
    return row;
  }

  async callerOf(request: IncomingMessage, state: RequestState, surface: string, key?: string): Promise<Caller> {
    // The overload check comes first, because checking a key also uses the store.
    this.overload.assertStoreHasRoom();
    const row = await this.keyOf(request, state, key);
    const caller = callerOf(row, decodeHeader(headerOf(request, 'docket-profile')), originOf(request, state, surface));
    state.profile = caller.profile;
    this.#requests.take(`${row.id} ${caller.profile}`);
    return caller;
  }

  /** Signs in with a key, and returns the ticket to store in the console's cookie. */
  async signIn(request: IncomingMessage, state: RequestState, key: string): Promise<string> {
    const { row, ticket } = await this.countingFailures(
      state,
      this.#authenticator.signIn(key, originOf(request, state, 'http')),
    );
    state.keyId = row.id;
    return ticket;
  }

  signOut(request: IncomingMessage, state: RequestState): Promise<void> {
    return this.#authenticator.signOut(ticketOf(request) ?? '', originOf(request, state, 'http'));
  }
}

const ticketOf = (request: IncomingMessage): string | undefined =>
  parseCookies(request.headers.cookie ?? '')[cookieName(request)];

function originOf({ headers }: IncomingMessage, { requestId, route, client }: RequestState, surface: string) {
  const userAgent = headers['user-agent']?.slice(0, MAX_USER_AGENT_LENGTH) ?? '';
  return { requestId, surface, metadata: { route, client, userAgent } };
}

/** Decodes a header that is percent-encoded or raw UTF-8. */
export function decodeHeader(header: string | undefined): string | undefined {
  try {
    return header === undefined ? undefined : decodeURIComponent(Buffer.from(header, 'latin1').toString());
  } catch {
    throw new DocketError('invalid_input', 'A Docket header is not properly percent-encoded');
  }
}
