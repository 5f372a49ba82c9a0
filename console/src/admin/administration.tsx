import { Outlet } from 'react-router';
import { Header, Tabs } from '../ui/layout.tsx';

const TABS = [
  { to: '/admin', label: 'Keys' },
  { to: '/admin/grants', label: 'Grants' },
  { to: '/admin/export', label: 'Export' },
  { to: '/admin/erasure', label: 'Erasure' },
];

export const Administration = () => (
  <>
    <Header title="Administration">
      Who may use this profile, and what happens to its data. Each change shows its plan first.
    </Header>
    <Tabs label="Administration" tabs={TABS} />
    <Outlet />
  </>
);
