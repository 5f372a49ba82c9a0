import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { KeyRow } from '../../access/index.ts';
import { sum } from '../../base/index.ts';
import { recentSpending } from '../../context/index.ts';
import type { Ledger } from '../../ledger/index.ts';

const DURATION_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];
const MAX_SPENDING_ROWS = 1000;

const TOKEN_TYPES = {
  input: 'inputTokens',
  cached: 'cachedTokens',
  cache_write: 'cacheWriteTokens',
  output: 'outputTokens',
  reasoning: 'reasoningTokens',
} as const;

/** The state of one worker thread. */
export interface ThreadStatistics {
  name: string;
  isRunning: boolean;
  requests: number;
  failures: number;
}

const gaugeIn = (registry: Registry, name: string, help: string, labelNames: string[] = []): Gauge =>
  new Gauge({ name, help, labelNames, registers: [registry] });

/** The Prometheus metrics of one server. They stay out of prom-client's global registry, which belongs to the host. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #requests = new Counter({
    name: 'docket_http_requests_total',
    help: 'Requests that have ended.',
    labelNames: ['route', 'status'],
    registers: [this.#registry],
  });
  readonly #durations = new Histogram({
    name: 'docket_http_request_duration_seconds',
    help: 'Time from the start of a request to the end of its response.',
    labelNames: ['route'],
    buckets: DURATION_BUCKETS,
    registers: [this.#registry],
  });
  readonly #inFlight = gaugeIn(this.#registry, 'docket_http_requests_in_flight', 'Requests that have not ended.');

  requestStarted(): void {
    this.#inFlight.inc();
  }

  requestEnded(route: string, status: number, seconds: number): void {
    this.#inFlight.dec();
    this.#requests.inc({ route, status });
    this.#durations.observe({ route }, seconds);
  }

  /** Returns the metrics that `key` may see, in Prometheus's text format. */
  async scrape(ledger: Ledger, key: KeyRow, threads: ThreadStatistics[] | undefined): Promise<string> {
    // Each scrape has its own registry, so that one key never sees the spending that was read for another.
    const registry = Registry.merge([this.#registry]);
    gaugeIn(registry, 'process_resident_memory_bytes', 'Resident memory.').set(process.memoryUsage.rss());
    if (threads) addThreadMetrics(registry, threads);
    await addSpendingMetrics(registry, ledger, key);
    return registry.metrics();
  }
}

function addThreadMetrics(registry: Registry, threads: ThreadStatistics[]): void {
  const running = threads.filter(({ isRunning }) => isRunning);
  gaugeIn(registry, 'docket_threads', 'Worker threads that are running.').set(running.length);
  const inFlight = gaugeIn(registry, 'docket_thread_requests_in_flight', 'Requests on each worker thread.', ['thread']);
  for (const { name, requests } of threads) inFlight.set({ thread: name }, requests);
  new Counter({ name: 'docket_thread_failures_total', help: 'Failures of worker threads.', registers: [registry] }).inc(
    sum(threads, ({ failures }) => failures),
  );
}

/**
 * Adds the spending gauges. They are read from the store, so they include the calls of every replica, gateway and
 * middleware.
 */
async function addSpendingMetrics(registry: Registry, { store, clock }: Ledger, key: KeyRow): Promise<void> {
  // The other metrics are needed most when the store is down, so its failure must not fail the scrape.
  const rows = await store.read((db) => recentSpending(db, key, clock(), MAX_SPENDING_ROWS)).catch(() => undefined);
  gaugeIn(registry, 'docket_store_up', 'Whether the store answered this scrape.').set(rows ? 1 : 0);
  if (!rows) return;
  const labelNames = ['profile', 'model', 'day'];
  const calls = gaugeIn(registry, 'docket_model_calls', 'Model calls on one day.', labelNames);
  const tokens = gaugeIn(registry, 'docket_model_tokens', 'Tokens used on one day.', [...labelNames, 'type']);
  const cost = gaugeIn(registry, 'docket_model_cost', 'Cost of the model calls on one day.', labelNames);
  for (const row of rows) {
    const labels = { profile: row.profile, model: row.model, day: row.date };
    calls.set(labels, row.calls);
    cost.set(labels, row.cost);
    for (const [type, field] of Object.entries(TOKEN_TYPES)) tokens.set({ ...labels, type }, row[field]);
  }
}
