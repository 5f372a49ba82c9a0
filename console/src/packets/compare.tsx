import { Link, useParams } from 'react-router';
import { useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { PacketComparison } from '../api/types.ts';
import { Diff } from '../ui/diff.tsx';
import { number, plural, shortId, signed } from '../ui/format.ts';
import { IdLink, Status } from '../ui/labels.tsx';
import { Card, DetailList, Header, Row } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';
import { Loaded } from '../ui/states.tsx';
import { nameOf } from './origin.ts';

export function ComparePackets() {
  const { from = '', to = '' } = useParams();
  const comparison = useGet<PacketComparison>(route`/packets/${from}/diff/${to}`);
  const tokens = comparison.data && ([comparison.data.from.tokens, comparison.data.to.tokens] as const);
  return (
    <>
      <Header
        title="Compare packets"
        breadcrumb={['/packets', 'Packets', `${shortId(from)} → ${shortId(to)}`]}
        actions={
          <Link className="button" to={route`/packets/${to}/diff/${from}`}>
            Swap
          </Link>
        }
      >
        <span>
          From <IdLink kind="packet" id={from} /> to <IdLink kind="packet" id={to} />
        </span>
        {tokens && (
          <span>
            {number(tokens[0])} → {number(tokens[1])} tokens ({signed(tokens[1] - tokens[0])})
          </span>
        )}
      </Header>
      <Loaded query={comparison}>{(comparison) => <Differences {...comparison} />}</Loaded>
    </>
  );
}

function Differences({ same, settings, added, removed, changed, patch }: PacketComparison) {
  const items = Object.entries({ added, removed, changed }).flatMap(([how, all]) => all.map((item) => ({ how, item })));
  const changeOf = ({ from, to }: { from: string; to: string }) => (
    <>
      <del>{from.slice(0, 500)}</del> → <ins>{to.slice(0, 500)}</ins>
    </>
  );
  return (
    <>
      {same && <p className="callout good">The hashes are equal: a model gets the same bytes from both.</p>}
      {settings.length > 0 && (
        <Card title="Task">
          <div className="padded">
            <DetailList of={Object.fromEntries(settings.map((setting) => [setting.name, changeOf(setting)]))} />
          </div>
        </Card>
      )}
      {items.length > 0 && (
        <Card title="Items" aside={`${added.length} added, ${removed.length} removed, ${changed.length} changed`}>
          <Rows of={items}>
            {({ how, item }) => (
              <Row
                key={how + item.part}
                title={<span className={item.path && 'mono'}>{nameOf(item)}</span>}
                after={
                  <>
                    <span className="numeric">{plural(item.tokens, 'token')}</span>
                    <Status is={how} />
                  </>
                }
              >
                {item.reason}
              </Row>
            )}
          </Rows>
        </Card>
      )}
      {patch && (
        <Card title="Text">
          <Diff patch={patch} />
        </Card>
      )}
    </>
  );
}
