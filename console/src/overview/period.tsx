import { Link } from 'react-router';
import { useUrlState } from '../ui/url-state.ts';

const DAY = 86_400_000;
const PERIODS = [7, 14, 30, 90];

const lastDates = (count: number): string[] =>
  Array.from({ length: count }, (_, index) =>
    new Date(Date.now() - (count - 1 - index) * DAY).toISOString().slice(0, 10),
  );

/** Returns the UTC dates that a view's charts cover, and the control that selects the period. */
export function usePeriod() {
  const { values, linkWith } = useUrlState();
  const period = PERIODS.find((days) => String(days) === values.days) ?? 14;
  const control = (
    <nav className="segments" aria-label="Period">
      {PERIODS.map((days) => (
        <Link key={days} to={linkWith({ days: String(days) })} aria-current={days === period ? 'true' : undefined}>
          {days} days
        </Link>
      ))}
    </nav>
  );
  return { dates: lastDates(period), control };
}
