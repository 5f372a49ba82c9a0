import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'react-router';
import { useGet } from '../api/queries.ts';
import type { Query } from '../api/request.ts';
import type { Page } from '../api/types.ts';
import { useAddress } from './address.ts';
import { number } from './format.ts';
import { Button } from './forms.tsx';
import { Loaded } from './states.tsx';

interface PagedProps<Item> {
  path: string;
  filter?: Query;
  empty: ReactNode;
  children(item: Item, index: number): ReactNode;
}

/** One page at a time, so that neither the request nor the document grows with the store. */
export function Paged<Item>({ path, filter, empty, children }: PagedProps<Item>) {
  const page = useGet<Page<Item>>(path, { ...filter, cursor: useAddress().values.cursor });
  return (
    <Loaded query={page}>
      {({ items, nextCursor }) => (
        <>
          {items.length === 0 ? empty : <ul className="rows card">{items.map(children)}</ul>}
          <Pager nextCursor={nextCursor} />
        </>
      )}
    </Loaded>
  );
}

/** Cursors lead only onwards, so the way back travels in the history's state. */
export function Pager({ nextCursor, name = 'cursor' }: { nextCursor: string | null; name?: string }) {
  const { values, linkWith } = useAddress();
  const { state } = useLocation();
  const earlier: string[] = state?.[name] ?? [];
  const cursor = values[name];
  if (!cursor && !nextCursor) return null;
  const link = (label: string, to: string | undefined, trail: string[]) => (
    <Link className="button" to={linkWith({ [name]: to })} state={{ [name]: trail }} onClick={() => scrollTo(0, 0)}>
      {label}
    </Link>
  );
  return (
    <div className="pager">
      {cursor && link('Newest', undefined, [])}
      {cursor && earlier.length > 0 && link('Newer', earlier.at(-1), earlier.slice(0, -1))}
      {nextCursor && link('Older', nextCursor, [...earlier, cursor ?? ''])}
    </div>
  );
}

/** For what the API gives whole: the first so many, and a button that shows more. */
export function useBounded<Item>(all: readonly Item[], step = 50): [shown: Item[], more: ReactNode] {
  const [limit, setLimit] = useState(step);
  const more = all.length > limit && (
    <div className="more">
      <Button onClick={() => setLimit(limit * 2)}>Show more ({number(all.length - limit)} left)</Button>
    </div>
  );
  return [all.slice(0, limit), more];
}

export function Rows<Item>({ of, children }: { of: readonly Item[]; children(item: Item, index: number): ReactNode }) {
  const [shown, more] = useBounded(of);
  return (
    <>
      <ul className="rows">{shown.map(children)}</ul>
      {more}
    </>
  );
}
