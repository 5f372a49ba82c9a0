import { useGet } from '../api/queries.ts';
import { withQuery } from '../api/request.ts';
import type { Impact } from '../api/types.ts';
import { PacketRow } from '../packets/packet-row.tsx';
import { useMe } from '../shell/me.ts';
import { Filters } from '../ui/filters.tsx';
import { number, plural } from '../ui/format.ts';
import { Card, Header } from '../ui/layout.tsx';
import { Pager, Rows } from '../ui/lists.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { CommitRow } from './commit-row.tsx';

export const pathToImpact = (target: string): string => withQuery('/impact', { target });

/**
 * Returns a filter for link targets. It turns a link to the Impact page into undefined if the role may not open that
 * page.
 */
export function useAllowedLink(): (to: string | undefined) => string | undefined {
  const { canInspect } = useMe();
  return (to) => (canInspect || !to?.startsWith('/impact') ? to : undefined);
}

export function ImpactView() {
  const { target } = useUrlState().values;
  return (
    <>
      <Header title="Impact">Which packets held something, and what agents wrote after they saw it.</Header>
      <Filters
        verb="Follow"
        fields={{
          target: { label: 'A path, a document, an item, a commit or a secret’s fingerprint', type: 'search' },
        }}
      />
      {target && <ImpactOf target={target} />}
    </>
  );
}

export function ImpactOf({ target }: { target: string }) {
  const { canInspect } = useMe();
  const impact = useGet<Impact>(
    '/impact',
    { target, limit: 50, markDamaged: true, cursor: useUrlState().values.cursor },
    { enabled: canInspect },
  );
  return canInspect && <Loaded query={impact}>{(page) => <ImpactResults {...page} />}</Loaded>;
}

function ImpactResults({ total, packets, calls, commits, nextCursor }: Impact) {
  if (total === 0)
    return <Empty title="No packet has held it">Packets that get it from now on will be listed here.</Empty>;
  const isPartial = packets.length < total;
  const sent = `${plural(calls.length, 'model call')}, ${number(calls.filter(({ remote }) => remote).length)} remote`;
  return (
    <>
      <Card
        title={
          <>
            Packets that held it <span className="count">{number(total)}</span>
          </>
        }
        aside={isPartial ? `On this page: ${sent}` : sent}
      >
        <Rows of={packets}>{(packet) => <PacketRow key={packet.id} packet={packet} />}</Rows>
      </Card>
      {commits.length > 0 && (
        <Card
          title={
            <>
              Written after {isPartial ? 'the packets on this page' : 'them'}{' '}
              <span className="count">{number(commits.length)}</span>
            </>
          }
        >
          <Rows of={commits}>{(commit) => <CommitRow key={commit.id} commit={commit} />}</Rows>
        </Card>
      )}
      <Pager nextCursor={nextCursor} />
    </>
  );
}
