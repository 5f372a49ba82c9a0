import type { IncomingHttpHeaders } from 'node:http';
import { once } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import { inScope, scopes } from './spans.ts';

/** OpenTelemetry's API keeps what a program has registered under this key. Looking there saves loading the API. */
const REGISTERED = Symbol.for('opentelemetry.js.api.1');

/** Decides where one Docket's spans go: to the collector in config, else to the host program's provider, else nowhere. */
export class Tracing {
  readonly #config: Config;
  readonly #backend = once(async () => (await import('./backend.ts')).openBackend(this.#config));
  #isUsed = false;

  constructor(config: Config) {
    this.#config = config;
  }

  /** Runs work in the caller's trace: the one that `headers` name, or the one that is active. */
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
