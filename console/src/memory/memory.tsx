import { Outlet } from 'react-router';
import { useMe } from '../shell/me.ts';
import { Header, Tabs } from '../ui/layout.tsx';

const TABS = [
  { to: '/memory', label: 'Blocks' },
  { to: '/memory/facts', label: 'Facts' },
  { to: '/memory/items', label: 'Items' },
  { to: '/memory/commits', label: 'History' },
];

export function Memory() {
  const { canInspect } = useMe();
  return (
    <>
      <Header title="Memory">Blocks are in every packet, and items are retrieved. Both change only by commits.</Header>
      <Tabs label="Memory" tabs={TABS.filter(({ label }) => canInspect || label !== 'Facts')} />
      <Outlet />
    </>
  );
}
