import type { KeyRow } from '../../access/index.ts';
import { type DailySpending, recentSpending } from '../../context/index.ts';
import type { Ledger } from '../../ledger/index.ts';

const MOST_ROWS = 1000;

const TOKEN_TYPES = {
  input: 'inputTokens',
  cached: 'cachedTokens',
  cache_write: 'cacheWriteTokens',
  output: 'outputTokens',
  reasoning: 'reasoningTokens',
} as const;

const quoted = (value: string): string => `"${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;

const labelsOf = ({ profile, model, date }: DailySpending): string =>
  `profile=${quoted(profile)},model=${quoted(model)},day="${date}"`;

/**
 * Tokens and cost in Prometheus's text format, for the profiles that the key serves. They are read from the store, so they
 * include the calls of every replica, gateway and middleware.
 */
export async function spendingMetrics({ store, clock }: Ledger, key: KeyRow): Promise<string> {
  const rows = await store.read((db) => recentSpending(db, key, clock(), MOST_ROWS)).catch(() => undefined);
  const storeUp = ['# TYPE docket_store_up gauge', `docket_store_up ${rows ? 1 : 0}`];
  // The other metrics are needed most when the store is down, so its failure must not fail the scrape.
  if (!rows) return `${storeUp.join('\n')}\n`;
  return `${[
    ...storeUp,
    '# TYPE docket_model_calls gauge',
    ...rows.map((row) => `docket_model_calls{${labelsOf(row)}} ${row.calls}`),
    '# TYPE docket_model_tokens gauge',
    ...rows.flatMap((row) =>
      Object.entries(TOKEN_TYPES).map(
        ([type, figure]) => `docket_model_tokens{${labelsOf(row)},type="${type}"} ${row[figure]}`,
      ),
    ),
    '# TYPE docket_model_cost gauge',
    ...rows.map((row) => `docket_model_cost{${labelsOf(row)}} ${row.cost}`),
  ].join('\n')}\n`;
}
