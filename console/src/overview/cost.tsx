import { useGet } from '../api/queries.ts';
import type { ProfileSpending, Stats } from '../api/types.ts';
import { annotate } from '../ui/annotate.tsx';
import { compact, fullTime, money, number, percent, plural } from '../ui/format.ts';
import { Card, Gauge, Header, Row } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { DayChart } from './day-chart.tsx';
import { usePeriod } from './period.tsx';

type Spending = Omit<ProfileSpending, 'profile'>;

const MAX_PROFILES = 20;

const hitRate = ({ cachedTokens, inputTokens }: Spending): number => (inputTokens > 0 ? cachedTokens / inputTokens : 0);

export function Cost() {
  const { dates, control } = usePeriod();
  const stats = useGet<Stats>('/stats', { since: dates[0], markDamaged: true });
  const profiles = useGet<ProfileSpending[]>('/spending', { since: dates[0], limit: MAX_PROFILES });
  return (
    <>
      <Header title="Cost and cache hits" actions={control}>
        Costs use the prices that were configured at the time of each call, in the same currency. Days are in UTC.
      </Header>
      <Loaded query={stats}>{(stats) => <ProfileCost stats={stats} dates={dates} />}</Loaded>
      <Loaded query={profiles}>
        {(all) =>
          all.length > 0 && (
            <Breakdown
              title="By profile"
              aside={all.length === MAX_PROFILES ? `The ${MAX_PROFILES} most costly` : 'All that your key serves'}
              rows={all.map((row) => [row.profile, row])}
            />
          )
        }
      </Loaded>
    </>
  );
}

function ProfileCost({ stats: { totals, days, models, budgets }, dates }: { stats: Stats; dates: string[] }) {
  if (totals.calls === 0)
    return (
      <Empty title={`No model calls in the last ${dates.length} days`}>
        Chats, runs and the gateway's requests are counted here.
      </Empty>
    );
  const byDate = new Map(days.map((day) => [day.date, day]));
  const series = (figure: (day: Spending) => number) =>
    dates.map((date) => ({ date, value: figure(byDate.get(date) ?? sum([])) }));
  const byModel = [...Map.groupBy(models, ({ model }) => model)].map(([model, own]): [string, Spending] => [
    model,
    sum(own),
  ]);
  const { unpricedCalls, estimatedCalls } = totals;
  return (
    <>
      {unpricedCalls > 0 && (
        <p className="callout warning">
          The cost leaves out {plural(unpricedCalls, 'call')} to models that have no price in config.
        </p>
      )}
      {estimatedCalls > 0 && (
        <p className="callout">
          The tokens of {plural(estimatedCalls, 'call')} are estimated, since the model's server did not count them.
        </p>
      )}
      <div className="charts">
        <DayChart
          title="Cost"
          colour={1}
          isFractional
          days={series(({ cost }) => cost)}
          format={money}
          total={money(totals.cost)}
          note={`for ${plural(totals.calls, 'call')}`}
        />
        <DayChart
          title="Cache hits"
          colour={2}
          isFractional
          days={series(hitRate)}
          format={percent}
          total={percent(hitRate(totals))}
          note={`of ${plural(totals.inputTokens, 'input token')}`}
        />
      </div>
      {budgets.length > 0 && <Budgets budgets={budgets} />}
      <Breakdown title="By model" rows={byModel.sort(([, a], [, b]) => b.cost - a.cost)} />
    </>
  );
}

function sum(rows: readonly Spending[]): Spending {
  const total = (figure: keyof Spending) => rows.reduce((sum, row) => sum + row[figure], 0);
  return {
    calls: total('calls'),
    inputTokens: total('inputTokens'),
    cachedTokens: total('cachedTokens'),
    outputTokens: total('outputTokens'),
    cost: total('cost'),
  };
}

function Breakdown({ title, aside, rows }: { title: string; aside?: string; rows: [name: string, Spending][] }) {
  const highest = Math.max(...rows.map(([, { cost }]) => cost));
  return (
    <Card title={title} aside={aside}>
      <ul className="breakdown">
        {rows.map(([name, spent]) => (
          <li key={name}>
            <div>
              <span className="row-title">{annotate(name)}</span>
              <span className="meta">
                {plural(spent.calls, 'call')}, {compact(spent.inputTokens)} tokens in, {compact(spent.outputTokens)} out
              </span>
            </div>
            <span className="usage colour-1">
              <span>
                cost <b>{money(spent.cost)}</b>
              </span>
              <Gauge value={spent.cost} of={highest} />
            </span>
            <span className="usage colour-2">
              <span>
                cache hits <b>{percent(hitRate(spent))}</b>
              </span>
              <Gauge value={hitRate(spent)} of={1} />
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

const Budgets = ({ budgets }: Pick<Stats, 'budgets'>) => (
  <Card title="Budgets">
    <Rows of={budgets}>
      {({ of, name, per, unit, limit, spent, resetsAt }, index) => {
        const format = unit === 'cost' ? money : number;
        const usage = (
          <span className="usage">
            <span>
              <b>{format(spent)}</b> / {format(limit)}
            </span>
            <Gauge value={spent} of={limit} />
          </span>
        );
        return (
          <Row key={index} title={`The ${of} ${name}: ${unit} per ${per}`} after={usage}>
            Resets {fullTime(resetsAt)}
          </Row>
        );
      }}
    </Rows>
  </Card>
);
