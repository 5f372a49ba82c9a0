import { isValidElement, type ReactNode, useState } from 'react';
import { Link, useLocation } from 'react-router';
import { useGet, useSearch } from '../api/queries.ts';
import type { Query } from '../api/request.ts';
import type { Page } from '../api/types.ts';
import { DamagedEntries, DamageNote } from './damage.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import { isId, number } from './format.ts';
import { Button } from './forms.tsx';
import { Empty, Loaded } from './states.tsx';
import { useUrlState } from './url-state.ts';

interface PagedProps<Item> {
  path: string;
  filter?: Query;
  /** Set this to false if the rows contain no stored text. Such an endpoint does not accept `markDamaged`. */
  hasTexts?: boolean;
  className?: string;
  empty: ReactNode;
  children(item: Item, index: number): ReactNode;
}

/** Shows a list one page at a time, so that neither the response nor the DOM grows with the store. */
export function Paged<Item>({
  path,
  filter,
  hasTexts = true,
  className = 'rows card',
  empty,
  children,
}: PagedProps<Item>) {
  const page = useGet<Page<Item> & { damagedEntries?: number[] }>(path, {
    ...filter,
    markDamaged: hasTexts,
    cursor: useUrlState().values.cursor,
  });
  return (
    <Loaded query={page}>
      {({ items, nextCursor, damagedEntries }) => (
        <>
          <DamageNote response={items} />
          <DamagedEntries entries={damagedEntries} />
          {items.length > 0 ? (
            <ul className={className}>{renderRows(items, children)}</ul>
          ) : nextCursor ? (
            <Empty title="No match on this page">Older ones have not been searched yet.</Empty>
          ) : (
            !damagedEntries && empty
          )}
          <Pager nextCursor={nextCursor} />
        </>
      )}
    </Loaded>
  );
}

/** Renders each row inside its own error boundary, so that one bad row does not hide the others. */
const renderRows = <Item,>(items: readonly Item[], rowOf: (item: Item, index: number) => ReactNode): ReactNode =>
  items.map((item, index) => {
    const row = rowOf(item, index);
    return (
      <ErrorBoundary
        key={isValidElement(row) ? row.key : index}
        resetKey={item}
        fallback={({ message }) => <li className="row muted">This row cannot be shown: {message}</li>}
      >
        {row}
      </ErrorBoundary>
    );
  });

const MAX_MATCHES = 50;

interface SearchResultsProps<Match> {
  path: string;
  request: object;
  empty: ReactNode;
  children(match: Match, index: number): ReactNode;
}

/** Runs a search and lists its best matches. */
export function SearchResults<Match>({ path, request, empty, children }: SearchResultsProps<Match>) {
  return (
    <Loaded query={useSearch<Match[]>(path, { ...request, limit: MAX_MATCHES, markDamaged: true })}>
      {(matches) => (
        <>
          <DamageNote response={matches} />
          {matches.length > 0 ? <ul className="rows card">{renderRows(matches, children)}</ul> : empty}
          {matches.length === MAX_MATCHES && (
            <p className="muted">These are the best {MAX_MATCHES} matches. Add words to narrow the search.</p>
          )}
        </>
      )}
    </Loaded>
  );
}

/** Shows the matching record above a list if the search text is an id, or the short form of one. */
export function IdMatch<Item>({
  path,
  text = '',
  children,
}: {
  path: string;
  text: string | undefined;
  children(item: Item): ReactNode;
}) {
  const { data } = useGet<Item>(`${path}/${text}`, {}, { enabled: isId(text) });
  return data && <ul className="rows card">{children(data)}</ul>;
}

interface PagerProps {
  nextCursor: string | null;
  name?: string;
  labels?: [first: string, back: string, on: string];
}

/** Shows links to other pages. Cursors only point forwards, so the earlier ones are kept in the history state. */
export function Pager({
  nextCursor,
  name = 'cursor',
  labels: [first, back, on] = ['Newest', 'Newer', 'Older'],
}: PagerProps) {
  const { values, linkWith } = useUrlState();
  const { state } = useLocation();
  const earlier: string[] = state?.[name] ?? [];
  const cursor = values[name];
  if (!cursor && !nextCursor) return null;
  const link = (label: string, to: string | undefined, cursors: string[]) => (
    <Link className="button" to={linkWith({ [name]: to })} state={{ [name]: cursors }} onClick={() => scrollTo(0, 0)}>
      {label}
    </Link>
  );
  return (
    <div className="pager">
      {cursor && link(first, undefined, [])}
      {cursor && earlier.length > 0 && link(back, earlier.at(-1), earlier.slice(0, -1))}
      {nextCursor && link(on, nextCursor, [...earlier, cursor ?? ''])}
    </div>
  );
}

/** Shortens a list that the API returns in full. Returns the first items, and a button that shows more. */
export function useShowMore<Item>(all: readonly Item[], step = 50): [shown: Item[], more: ReactNode] {
  const [limit, setLimit] = useState(step);
  const more = all.length > limit && (
    <div className="more">
      <Button onClick={() => setLimit(limit * 2)}>Show more ({number(all.length - limit)} left)</Button>
    </div>
  );
  return [all.slice(0, limit), more];
}

export function Rows<Item>({ of, children }: { of: readonly Item[]; children(item: Item, index: number): ReactNode }) {
  const [shown, more] = useShowMore(of);
  return (
    <>
      <ul className="rows">{renderRows(shown, children)}</ul>
      {more}
    </>
  );
}
