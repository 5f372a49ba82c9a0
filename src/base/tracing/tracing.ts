import type { IncomingHttpHeaders } from 'node:http';
import { once } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import { inScope, scopes } from './spans.ts';

/**
 * OpenTelemetry's API stores a program's registered provider under this global key. Checking it avoids loading the API.
 */
const REGISTERED = Symbol.for('opentelemetry.js.api.1');

/** Sends a Docket's spans to the collector in config, or else to the host program's provider, if there is one. */
export class Tracing {
  readonly #config: Config;
  readonly #backend = once(async () => (await import('./backend.ts')).openBackend(this.#config));
  #isUsed = false;

  constructor(config: Config) {
    this.#config = config;
  }

  /** Runs work in the caller's trace, which is the active one or else the one that `headers` name. */
  async run<Result>(work: () => Promise<Result>, headers?: IncomingHttpHeaders): Promise<Result> {
    if (!this.#config.tracing && !Object(globalThis)[REGISTERED]?.trace) return work();
    this.#isUsed = true;
    const { api, tracer, extract } = await this.#backend();
    const [active, outer] = [api.context.active(), scopes.getStore()];
    // Without a context manager nothing is ever active, and only the outer scope knows the parent.
    const context = api.trace.getSpan(active)
      ? active
      : headers
        ? extract(active, headers)
        : (outer?.context ?? active);
    return inScope({ api, tracer, context, held: outer?.held }, work);
  }

  /** Sends the spans that are still queued. */
  async close(): Promise<void> {
    if (this.#isUsed) await (await this.#backend()).close();
  }
}
