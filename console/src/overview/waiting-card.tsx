import { Link } from 'react-router';
import { EntryRow } from '../review/entry-row.tsx';
import { useWaiting } from '../review/waiting.ts';
import { Icon } from '../ui/icon.tsx';
import { Card } from '../ui/layout.tsx';
import { ErrorMessage, Loading } from '../ui/states.tsx';

const MAX_SHOWN = 5;

export function WaitingCard() {
  const { entries, count, error, isPending, retry } = useWaiting();
  if (error) return <ErrorMessage error={error} retry={retry} />;
  if (isPending) return <Loading />;
  if (!count)
    return (
      <p className="callout good">
        <Icon name="check" /> Nothing is waiting for review.
      </p>
    );
  return (
    <Card
      title={
        <>
          Waiting for review <span className="count urgent">{count}</span>
        </>
      }
      aside={<Link to="/review">Review all</Link>}
    >
      <ul className="rows">
        {entries.slice(0, MAX_SHOWN).map((entry) => (
          <EntryRow key={entry.id} entry={entry} />
        ))}
      </ul>
    </Card>
  );
}
