import { Link, Route, Routes } from 'react-router';
import { Activity } from '../activity/activity.tsx';
import { Jobs } from '../activity/jobs.tsx';
import { Ledger } from '../activity/ledger.tsx';
import { Patterns } from '../activity/patterns.tsx';
import { RunView } from '../activity/run.tsx';
import { Runs } from '../activity/runs.tsx';
import { Blocks } from '../memory/blocks.tsx';
import { CommitView } from '../memory/commit.tsx';
import { History } from '../memory/history.tsx';
import { ImpactView } from '../memory/impact.tsx';
import { ItemView } from '../memory/item.tsx';
import { Items } from '../memory/items.tsx';
import { Memory } from '../memory/memory.tsx';
import { Overview } from '../overview/overview.tsx';
import { BuildPacket } from '../packets/build.tsx';
import { ComparePackets } from '../packets/compare.tsx';
import { Packets } from '../packets/packets.tsx';
import { Trace } from '../packets/trace.tsx';
import { Review } from '../review/review.tsx';
import { ComparePacks } from '../sessions/compare-packs.tsx';
import { Conversation } from '../sessions/conversation.tsx';
import { Packs } from '../sessions/packs.tsx';
import { SessionList, Sessions } from '../sessions/sessions.tsx';
import { Header } from '../ui/layout.tsx';
import { Empty } from '../ui/states.tsx';
import { Frame } from './frame.tsx';

export const Views = () => (
  <Routes>
    <Route element={<Frame />}>
      <Route index element={<Overview />} />
      <Route path="packets" element={<Packets />} />
      <Route path="packets/new" element={<BuildPacket />} />
      <Route path="packets/:id" element={<Trace />} />
      <Route path="packets/:from/diff/:to" element={<ComparePackets />} />
      <Route path="memory" element={<Memory />}>
        <Route index element={<Blocks />} />
        <Route path="items" element={<Items />} />
        <Route path="commits" element={<History />} />
      </Route>
      <Route path="memory/items/:id" element={<ItemView />} />
      <Route path="memory/commits/:id" element={<CommitView />} />
      <Route path="impact" element={<ImpactView />} />
      <Route path="review/:kind?/:id?" element={<Review />} />
      <Route path="sessions" element={<Sessions />}>
        <Route index element={<SessionList />} />
        <Route path="packs" element={<Packs />} />
      </Route>
      <Route path="sessions/packs/:from/diff/:to" element={<ComparePacks />} />
      <Route path="sessions/:id" element={<Conversation />} />
      <Route path="activity" element={<Activity />}>
        <Route index element={<Runs />} />
        <Route path="patterns" element={<Patterns />} />
        <Route path="jobs" element={<Jobs />} />
        <Route path="ledger" element={<Ledger />} />
      </Route>
      <Route path="activity/runs/:id" element={<RunView />} />
      <Route path="*" element={<Nowhere />} />
    </Route>
  </Routes>
);

const Nowhere = () => (
  <>
    <Header title="Not found" />
    <Empty title="There is no view at this address">
      Check the link, or start from the <Link to="/">overview</Link>.
    </Empty>
  </>
);
