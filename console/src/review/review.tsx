import { useEffect, useState } from 'react';
import { Link, useLocation, useNavigate, useParams } from 'react-router';
import { useMe } from '../shell/me.ts';
import { shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { Header } from '../ui/layout.tsx';
import { Pager } from '../ui/lists.tsx';
import { Empty, ErrorMessage, Loading } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { ApprovalReview } from './approval-review.tsx';
import { Bulk, type BulkRequest } from './bulk.tsx';
import { CommitReview } from './commit-review.tsx';
import { EntryRow } from './entry-row.tsx';
import { useShortcuts } from './shortcuts.ts';
import { pathToEntry, type ReviewEntry, useWaiting } from './waiting.ts';

const GROUPS = [
  ['approvals', 'Actions to approve'],
  ['commits', 'Commits in quarantine'],
] as const;

export function Review() {
  const { kind, id } = useParams();
  const { search } = useLocation();
  const navigate = useNavigate();
  const { isOwner, canInspect } = useMe();
  const { values, linkWith } = useUrlState();
  const { entries, next, isPending, isFetching, error, retry } = useWaiting(values);
  const [ticked, setTicked] = useState<string[]>([]);
  const [bulk, setBulk] = useState<BulkRequest>();
  const chosen = entries.filter((entry) => ticked.includes(entry.id));
  const at = entries.findIndex((entry) => entry.id === id);
  const open = (entry: ReviewEntry | undefined) =>
    navigate((entry ? pathToEntry(entry) : '/review') + search, { replace: true });
  const toggle = (id: string) =>
    setTicked(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);
  const advance = () => open(entries[at + 1] ?? entries[at - 1]);

  // The open entry's id is always in the URL, so a key press cannot decide an entry that has only just arrived.
  useEffect(() => {
    if (isFetching || error) return;
    // If a later page has become empty, go back to the first page, which may still have entries.
    const [emptied] = GROUPS.find(([group]) => values[group] && !entries.some(({ kind }) => kind === group)) ?? [];
    if (emptied) navigate(linkWith({ [emptied]: undefined }), { replace: true });
    else if (!id && entries[0]) open(entries[0]);
  });
  useEffect(() => {
    if (id) document.querySelector('.queue [aria-current]')?.scrollIntoView({ block: 'nearest' });
  }, [id]);
  useShortcuts({
    j: at + 1 < entries.length && (() => open(entries[at + 1])),
    k: at > 0 && (() => open(entries[at - 1])),
    x: isOwner && id !== undefined && (() => toggle(id)),
    P: chosen.length > 0 && (() => setBulk({ entries: chosen, isYes: true })),
    R: chosen.length > 0 && (() => setBulk({ entries: chosen, isYes: false })),
  });

  const queue = (
    <section className="card queue" aria-label="Queue">
      {isOwner && entries.length > 0 && (
        <div className="card-head">
          <label className="choice">
            <input
              type="checkbox"
              checked={chosen.length === entries.length}
              onChange={({ target }) => setTicked(target.checked ? entries.map(({ id }) => id) : [])}
            />
            {chosen.length > 0 ? `${chosen.length} selected` : 'Select all'}
          </label>
          {chosen.length > 0 && (
            <div className="actions">
              <Button onClick={() => setBulk({ entries: chosen, isYes: false })}>Refuse…</Button>
              <Button tone="primary" onClick={() => setBulk({ entries: chosen, isYes: true })}>
                Accept…
              </Button>
            </div>
          )}
        </div>
      )}
      {entries.length === 0 && !search && !isPending && <p className="padded muted">Nothing else is waiting.</p>}
      {GROUPS.map(([group, title]) => {
        const own = entries.filter((entry) => entry.kind === group);
        return (
          <div key={group}>
            {own.length > 0 && <h2 className="group">{title}</h2>}
            <ul className="rows">
              {own.map((entry) => (
                <EntryRow
                  key={entry.id}
                  {...{ entry, search }}
                  isCurrent={entry.id === id}
                  before={
                    isOwner && (
                      <input
                        type="checkbox"
                        aria-label={`Select ${shortId(entry.id)}`}
                        checked={ticked.includes(entry.id)}
                        onChange={() => toggle(entry.id)}
                      />
                    )
                  }
                />
              ))}
            </ul>
            <Pager name={group} nextCursor={next[group]} />
          </div>
        );
      })}
    </section>
  );

  return (
    <>
      <Header title="Review" actions={<ShortcutLegend isOwner={isOwner} />}>
        What agents want to remember, and what they want to do. {!isOwner && 'Only an owner decides.'}
      </Header>
      <ErrorMessage error={error} retry={retry} />
      {isPending && !id ? (
        <Loading />
      ) : entries.length === 0 && !id && !search ? (
        !error && (
          <Empty title="Nothing is waiting for review">
            Commits and actions appear here as agents propose them.{' '}
            {canInspect && <Link to="/activity/ledger">The ledger has the past decisions.</Link>}
          </Empty>
        )
      ) : (
        <div className="split review">
          {queue}
          <div className="stack">
            {id &&
              (kind === 'approvals' ? (
                <ApprovalReview key={id} id={id} onDecided={advance} />
              ) : (
                <CommitReview key={id} id={id} onDecided={advance} />
              ))}
          </div>
        </div>
      )}
      {bulk && (
        <Bulk
          {...bulk}
          onClose={() => setBulk(undefined)}
          onDone={() => open(entries.find((entry) => !ticked.includes(entry.id)))}
        />
      )}
    </>
  );
}

const ShortcutLegend = ({ isOwner }: { isOwner: boolean }) => (
  <p className="keys">
    <span>
      <kbd>j</kbd> <kbd>k</kbd> move
    </span>
    {isOwner && (
      <span>
        <kbd>x</kbd> select
      </span>
    )}
    {isOwner && (
      <span>
        <kbd>⇧P</kbd> <kbd>⇧R</kbd> accept or refuse the selected
      </span>
    )}
  </p>
);
