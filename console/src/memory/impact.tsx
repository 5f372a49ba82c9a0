import { useGet } from '../api/queries.ts';
import { withQuery } from '../api/request.ts';
import type { Impact } from '../api/types.ts';
import { PacketRow } from '../packets/packet-row.tsx';
import { useAddress } from '../ui/address.ts';
import { Filters } from '../ui/filters.tsx';
import { number, plural } from '../ui/format.ts';
import { Card, Header } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { CommitRow } from './commit-row.tsx';

export const placeOfImpact = (target: string): string => withQuery('/impact', { target });

export function ImpactView() {
  const { target } = useAddress().values;
  return (
    <>
      <Header title="Impact">Which packets held something, and what agents wrote after they saw it.</Header>
      <Filters
        verb="Follow"
        fields={{ target: { label: 'A path, an item, a commit or a secret’s fingerprint', type: 'search' } }}
      />
      {target && <ImpactOf target={target} />}
    </>
  );
}

export const ImpactOf = ({ target }: { target: string }) => (
  <Loaded query={useGet<Impact>('/impact', { target })}>
    {({ packets, calls, commits }) =>
      packets.length === 0 ? (
        <Empty title="No packet has held it">So no model has seen it through Docket.</Empty>
      ) : (
        <>
          <Card
            title={
              <>
                Packets that held it <span className="count">{number(packets.length)}</span>
              </>
            }
            aside={`${plural(calls.length, 'model call')}, ${number(calls.filter(({ remote }) => remote).length)} remote`}
          >
            <Rows of={packets}>{(packet) => <PacketRow key={packet.id} packet={packet} />}</Rows>
          </Card>
          {commits.length > 0 && (
            <Card
              title={
                <>
                  Written after them <span className="count">{number(commits.length)}</span>
                </>
              }
            >
              <Rows of={commits}>{(commit) => <CommitRow key={commit.id} commit={commit} />}</Rows>
            </Card>
          )}
        </>
      )
    }
  </Loaded>
);
