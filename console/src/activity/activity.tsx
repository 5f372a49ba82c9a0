import { Outlet } from 'react-router';
import { Header, Tabs } from '../ui/layout.tsx';

const TABS = [
  { to: '/activity', label: 'Runs' },
  { to: '/activity/patterns', label: 'Patterns' },
  { to: '/activity/jobs', label: 'Jobs' },
  { to: '/activity/ledger', label: 'Ledger' },
];

export const Activity = () => (
  <>
    <Header title="Activity">Runs, patterns that the guard noticed, background jobs and the ledger.</Header>
    <Tabs label="Activity" tabs={TABS} />
    <Outlet />
  </>
);
