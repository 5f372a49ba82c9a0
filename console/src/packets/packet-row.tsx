import type { ReactNode } from 'react';
import type { PacketSummary } from '../api/types.ts';
import { number, plural, shortId } from '../ui/format.ts';
import { Badge, pathTo, Status, Time } from '../ui/labels.tsx';
import { Gauge, Row } from '../ui/layout.tsx';
import { NO_BUDGET } from './origin.ts';

export function PacketRow({ packet, before }: { packet: PacketSummary; before?: ReactNode }) {
  const { id, summary, taskType, actor, createdAt, redactions, sentInClear, privacy, tokens, maxTokens } = packet;
  // A packet that records another program's request has its own size as its budget, so it gets no gauge.
  const hasRoom = maxTokens > tokens && maxTokens < NO_BUDGET;
  const after = (
    <>
      {redactions > 0 && <Badge tone="info">{plural(redactions, 'secret')} masked</Badge>}
      {sentInClear && <Badge tone="danger">{plural(sentInClear, 'secret')} went out in clear</Badge>}
      {privacy === 'remote_allowed' && <Status is={privacy} />}
      <span className="usage">
        <span>
          <b>{number(tokens)}</b> {hasRoom ? `/ ${number(maxTokens)}` : 'tokens'}
        </span>
        {hasRoom && <Gauge value={tokens} of={maxTokens} />}
      </span>
    </>
  );
  return (
    <Row title={summary || `Packet ${shortId(id)}`} to={pathTo('packet', id)} before={before} after={after}>
      <span className="mono">{shortId(id)}</span>
      <span>{taskType}</span>
      <span>{actor}</span>
      <Time at={createdAt} />
    </Row>
  );
}
