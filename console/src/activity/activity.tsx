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
    <Header title="Activity">What ran, what the guard noticed, and what the ledger holds.</Header>
    <Tabs label="Activity" tabs={TABS} />
    <Outlet />
  </>
);
