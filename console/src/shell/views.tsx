import { Link, Outlet, Route, Routes } from 'react-router';
import { Activity } from '../activity/activity.tsx';
import { Jobs } from '../activity/jobs.tsx';
import { Ledger } from '../activity/ledger.tsx';
import { Patterns } from '../activity/patterns.tsx';
import { RunView } from '../activity/run.tsx';
import { Runs } from '../activity/runs.tsx';
import { Administration } from '../admin/administration.tsx';
import { Erasures } from '../admin/erasures.tsx';
import { ExportProfile } from '../admin/export.tsx';
import { Grants } from '../admin/grants.tsx';
import { Keys } from '../admin/keys.tsx';
import { DocumentView } from '../documents/document.tsx';
import { Documents } from '../documents/documents.tsx';
import { Blocks } from '../memory/blocks.tsx';
import { CommitView } from '../memory/commit.tsx';
import { FactList } from '../memory/facts.tsx';
import { History } from '../memory/history.tsx';
import { ImpactView } from '../memory/impact.tsx';
import { ItemView } from '../memory/item.tsx';
import { Items } from '../memory/items.tsx';
import { Memory } from '../memory/memory.tsx';
import { Cost } from '../overview/cost.tsx';
import { Overview } from '../overview/overview.tsx';
import { BuildPacket } from '../packets/build.tsx';
import { ComparePackets } from '../packets/compare.tsx';
import { Packets } from '../packets/packets.tsx';
import { Trace } from '../packets/trace.tsx';
import { Review } from '../review/review.tsx';
import { ComparePacks } from '../sessions/compare-packs.tsx';
import { Packs } from '../sessions/packs.tsx';
import { SessionView } from '../sessions/session.tsx';
import { SessionList, Sessions } from '../sessions/sessions.tsx';
import { Header } from '../ui/layout.tsx';
import { Empty } from '../ui/states.tsx';
import { AppLayout } from './app-layout.tsx';
import { type Ability, useMe } from './me.ts';

export const Views = () => (
  <Routes>
    <Route element={<AppLayout />}>
      <Route index element={<Overview />} />
      <Route path="packets" element={<Packets />} />
      <Route element={<RequireAbility for="canWrite" />}>
        <Route path="packets/new" element={<BuildPacket />} />
      </Route>
      <Route path="packets/:id" element={<Trace />} />
      <Route path="packets/:from/diff/:to" element={<ComparePackets />} />
      <Route path="memory" element={<Memory />}>
        <Route index element={<Blocks />} />
        <Route element={<RequireAbility for="canInspect" />}>
          <Route path="facts" element={<FactList />} />
        </Route>
        <Route path="items" element={<Items />} />
        <Route path="commits" element={<History />} />
      </Route>
      <Route path="memory/items/:id" element={<ItemView />} />
      <Route path="memory/commits/:id" element={<CommitView />} />
      <Route path="documents" element={<Documents />} />
      <Route path="documents/:id" element={<DocumentView />} />
      <Route path="review/:kind?/:id?" element={<Review />} />
      <Route path="sessions" element={<Sessions />}>
        <Route index element={<SessionList />} />
        <Route path="packs" element={<Packs />} />
      </Route>
      <Route path="sessions/packs/:from/diff/:to" element={<ComparePacks />} />
      <Route path="sessions/:id" element={<SessionView />} />
      <Route element={<RequireAbility for="canInspect" />}>
        <Route path="sessions/:id/timeline" element={<SessionView isTimeline />} />
        <Route path="cost" element={<Cost />} />
        <Route path="impact" element={<ImpactView />} />
        <Route path="activity" element={<Activity />}>
          <Route index element={<Runs />} />
          <Route path="patterns" element={<Patterns />} />
          <Route path="jobs" element={<Jobs />} />
          <Route path="ledger" element={<Ledger />} />
        </Route>
        <Route path="activity/runs/:id" element={<RunView />} />
      </Route>
      <Route element={<RequireAbility for="canSeeAdministration" />}>
        <Route path="admin" element={<Administration />}>
          <Route index element={<Keys />} />
          <Route path="grants" element={<Grants />} />
          <Route path="export" element={<ExportProfile />} />
          <Route path="erasure" element={<Erasures />} />
        </Route>
      </Route>
      <Route path="*" element={<NotFound />} />
    </Route>
  </Routes>
);

const NotFound = () => (
  <>
    <Header title="Not found" />
    <Empty title="There is no page at this address">
      Check the link, or start from the <Link to="/">overview</Link>.
    </Empty>
  </>
);

/**
 * Renders the nested routes only for a role that has the ability. A shared link may point to a page that this role
 * cannot use.
 */
function RequireAbility({ for: ability }: { for: Ability }) {
  const me = useMe();
  if (me[ability]) return <Outlet />;
  return (
    <Empty title={`This page is not available to the role ${me.role}`}>
      The <Link to="/">overview</Link> shows what your key can do.
    </Empty>
  );
}
