import { useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { Explanation, Packet } from '../api/types.ts';
import { annotate } from '../ui/annotate.tsx';
import { Filters } from '../ui/filters.tsx';
import { capitalised, inWords, number, plural } from '../ui/format.ts';
import { Badge } from '../ui/labels.tsx';
import { Card, Row } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { nameOf } from './origin.ts';

export function LeftOut({ packet: { id, task, receipt } }: { packet: Packet }) {
  const { path } = useUrlState().values;
  const reasons = Object.entries(receipt.leftOut).filter(([, count]) => count > 0);
  const withheld = receipt.withheld ?? receipt.wouldWithhold ?? [];
  return (
    <>
      {task.project && (
        <Filters verb="Ask why" fields={{ path: { label: 'Any path in the project', type: 'search' } }} />
      )}
      {path && <Why id={id} path={path} />}
      {withheld.length > 0 && (
        <Card title={receipt.withheld ? 'Withheld from the model' : 'Sent in observe mode, and would be withheld'}>
          <Rows of={withheld}>
            {({ path, reason, part, count }, index) => (
              <Row key={index} title={<span className="mono">{path ?? 'Path not kept'}</span>}>
                <span>{inWords(reason)}</span>
                <span>{plural(count, part)}</span>
              </Row>
            )}
          </Rows>
        </Card>
      )}
      {reasons.length + withheld.length === 0 && (
        <Empty title="Nothing was left out">
          {receipt.adopted
            ? 'This request was recorded as it was sent.'
            : 'Every candidate that the sources offered is in the packet.'}
        </Empty>
      )}
      {reasons.map(([reason, count]) => {
        const listed = receipt.excluded.filter((exclusion) => exclusion.reason === reason);
        return (
          <Card
            key={reason}
            title={
              <>
                {capitalised(inWords(reason))} <span className="count">{number(count)}</span>
              </>
            }
            aside={listed.length < count && `The receipt lists ${listed.length}`}
          >
            <Rows of={listed}>
              {(exclusion, index) => (
                <Row
                  key={index}
                  title={<span className={exclusion.path && 'mono'}>{nameOf(exclusion)}</span>}
                  after={
                    <>
                      {exclusion.named && <Badge tone="warning">named by the task</Badge>}
                      {exclusion.score !== undefined && (
                        <span className="numeric">score {exclusion.score.toFixed(2)}</span>
                      )}
                    </>
                  }
                >
                  {exclusion.detail}
                </Row>
              )}
            </Rows>
          </Card>
        );
      })}
    </>
  );
}

const Why = ({ id, path }: { id: string; path: string }) => (
  <Loaded query={useGet<Explanation>(route`/packets/${id}/why`, { path })}>
    {({ path, included, reason, detail, afresh }) => (
      <div className={included ? 'callout good' : 'callout'} role="status">
        <p>
          <strong>
            {annotate(path)} is {included ? 'in' : `out (${inWords(reason)})`}
          </strong>
          {detail && annotate(`: ${detail}`)}.
          {afresh && " The receipt does not list it, so the rules were applied to today's files."}
        </p>
      </div>
    )}
  </Loaded>
);
