import { Outlet } from 'react-router';
import { Header, Tabs } from '../ui/layout.tsx';

const TABS = [
  { to: '/memory', label: 'Blocks' },
  { to: '/memory/items', label: 'Items' },
  { to: '/memory/commits', label: 'History' },
];

export const Memory = () => (
  <>
    <Header title="Memory">Blocks are in every packet, and items are retrieved. Both change only by commits.</Header>
    <Tabs label="Memory" tabs={TABS} />
    <Outlet />
  </>
);
