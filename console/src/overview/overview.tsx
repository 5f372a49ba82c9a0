import { Link } from 'react-router';
import { useGet } from '../api/queries.ts';
import type { Stats } from '../api/types.ts';
import { useAddress } from '../ui/address.ts';
import { bytes, compact, number, plural } from '../ui/format.ts';
import { Header } from '../ui/layout.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { DayChart } from './day-chart.tsx';
import { TopSources } from './top-sources.tsx';
import { WaitingCard } from './waiting-card.tsx';

const DAY = 86_400_000;
const PERIODS = [7, 14, 30, 90];

const lastDates = (count: number): string[] =>
  Array.from({ length: count }, (_, index) =>
    new Date(Date.now() - (count - 1 - index) * DAY).toISOString().slice(0, 10),
  );

export function Overview() {
  const { values, linkWith } = useAddress();
  const period = PERIODS.find((days) => String(days) === values.days) ?? 14;
  const dates = lastDates(period);
  const stats = useGet<Stats>('/stats', { since: dates[0] });
  const periods = (
    <nav className="segments" aria-label="Period">
      {PERIODS.map((days) => (
        <Link key={days} to={linkWith({ days: String(days) })} aria-current={days === period ? 'true' : undefined}>
          {days} days
        </Link>
      ))}
    </nav>
  );
  return (
    <>
      <Header title="Overview" actions={periods}>
        What waits for you, and what models were shown. Days are in UTC.
      </Header>
      <WaitingCard />
      <Loaded query={stats}>
        {(stats) =>
          stats.days.length === 0 ? (
            <Empty title={`No packets or packs in the last ${period} days`}>
              Run <code>docket context "your task"</code> in a repository, or{' '}
              <Link to="/packets/new">build a packet</Link> here.
            </Empty>
          ) : (
            <div className="overview">
              <Charts stats={stats} dates={dates} />
              <TopSources sources={stats.sources} />
            </div>
          )
        }
      </Loaded>
    </>
  );
}

function Charts({ stats: { days, totals }, dates }: { stats: Stats; dates: string[] }) {
  const byDate = new Map(days.map((day) => [day.date, day]));
  const series = (figure: keyof Stats['totals']) =>
    dates.map((date) => ({ date, value: byDate.get(date)?.[figure] ?? 0 }));
  return (
    <div className="charts">
      <DayChart
        title="Tokens"
        colour={1}
        days={series('tokens')}
        format={compact}
        total={number(totals.tokens)}
        note={`in ${plural(totals.packets, 'packet')}`}
      />
      <DayChart
        title="Redactions"
        colour={3}
        days={series('redactions')}
        format={compact}
        total={number(totals.redactions)}
        note={`masked in packets${totals.wouldMask ? `; ${number(totals.wouldMask)} more went out in observe mode` : ''}`}
      />
      <DayChart
        title="Context packs"
        colour={2}
        days={series('packs')}
        format={compact}
        total={number(totals.packs)}
        note="exported"
      />
      <DayChart
        title="Pack sizes"
        colour={4}
        days={series('packBytes')}
        format={bytes}
        total={bytes(totals.packBytes)}
        note={totals.packs ? `${bytes(totals.packBytes / totals.packs)} on average` : ''}
      />
    </div>
  );
}
