import { Link } from 'react-router';
import { useGet } from '../api/queries.ts';
import type { Stats } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { bytes, compact, number, plural } from '../ui/format.ts';
import { Header, Row } from '../ui/layout.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { DayChart } from './day-chart.tsx';
import { usePeriod } from './period.tsx';
import { TopSources } from './top-sources.tsx';
import { WaitingCard } from './waiting-card.tsx';

export const Overview = () => (useMe().canInspect ? <StatsOverview /> : <AgentOverview />);

const AgentOverview = () => (
  <>
    <Header title="Overview">What an agent's key can do here.</Header>
    <WaitingCard />
    <ul className="rows card">
      <Row to="/packets" title="Packets">
        Build one, and see why each item is in it.
      </Row>
      <Row to="/memory" title="Memory">
        Read blocks, items and their history.
      </Row>
      <Row to="/documents" title="Documents">
        Read their passages.
      </Row>
      <Row to="/sessions" title="Sessions">
        Chat, search messages and export a context pack.
      </Row>
    </ul>
  </>
);

function StatsOverview() {
  const { dates, control } = usePeriod();
  const stats = useGet<Stats>('/stats', { since: dates[0], markDamaged: true });
  return (
    <>
      <Header title="Overview" actions={control}>
        What is waiting for you, and what models were shown. Days are in UTC.
      </Header>
      <WaitingCard />
      <Loaded query={stats}>
        {(stats) =>
          stats.days.length === 0 ? (
            <Empty title={`No packets or packs in the last ${dates.length} days`}>
              Run <code>docket context "your task"</code> in a repository, or{' '}
              <Link to="/packets/new">build a packet</Link> here.
            </Empty>
          ) : (
            <div className="overview">
              <Charts stats={stats} dates={dates} />
              <TopSources {...stats} />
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
