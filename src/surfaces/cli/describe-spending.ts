import { formatMoney, formatNumber, plural } from '../../base/index.ts';
import type { Stats } from '../../index.ts';
import { table, titled } from './output.ts';

const columnsOf = (row: Stats['models'][number] | Stats['totals']): string[] => [
  ...[row.calls, row.inputTokens, row.cachedTokens, row.outputTokens, row.reasoningTokens].map(formatNumber),
  row.cost === 0 && row.unpricedCalls > 0 ? 'no price' : formatMoney(row.cost),
];

/** Describes tokens, cost and budgets for `docket stats`. */
export function describeSpending({ totals, models, budgets }: Pick<Stats, 'totals' | 'models' | 'budgets'>): string[] {
  const { cost, unpricedCalls, estimatedCalls } = totals;
  const byModel = table([
    ['DAY', 'MODEL', 'CALLS', 'INPUT', 'CACHED', 'OUTPUT', 'REASONING', 'COST'],
    ...models.map((row) => [row.date, row.model, ...columnsOf(row)]),
    ['total', '', ...columnsOf(totals)],
  ]);
  return [
    ...(models.length > 0 ? ['', ...byModel] : []),
    ...(cost > 0 && unpricedCalls > 0
      ? [`The cost leaves out ${plural(unpricedCalls, 'call')} with no price in config.`]
      : []),
    ...(estimatedCalls > 0
      ? [`The tokens of ${plural(estimatedCalls, 'call')} are estimates, since the server reported none.`]
      : []),
    ...titled(
      'Budgets',
      budgets.map(({ of, name, per, unit, limit, spent }) => [
        `${of} ${name}`,
        unit === 'tokens'
          ? `${formatNumber(spent)} of ${plural(limit, 'token')}`
          : `${formatMoney(spent)} of ${formatMoney(limit)}`,
        per === 'day' ? 'today' : 'this month',
      ]),
    ),
  ];
}
