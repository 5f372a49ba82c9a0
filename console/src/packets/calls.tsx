import type { ModelCall } from '../api/types.ts';
import { annotate } from '../ui/annotate.tsx';
import { duration, inWords, number } from '../ui/format.ts';
import { Badge, Status, Time } from '../ui/labels.tsx';
import { Card } from '../ui/layout.tsx';
import { Empty } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';

export function Calls({ calls }: { calls: ModelCall[] }) {
  if (calls.length === 0)
    return (
      <Empty title="Docket has not sent this packet to a model">
        Calls by <code>docket ask</code>, a chat or <code>models.complete</code> show here with their replies.
      </Empty>
    );
  return calls.map(
    ({ id, model, remote, status, usage, milliseconds, createdAt, text, truncated, toolCalls, problem }) => (
      <Card
        key={id}
        title={
          <>
            {model} <Status is={status} /> {truncated && <Badge tone="warning">cut off at the output limit</Badge>}
            <Badge tone={remote ? 'warning' : 'plain'}>{remote ? 'remote' : 'local'}</Badge>
          </>
        }
        aside={
          <>
            {usage.inputTokens !== null && <span>{number(usage.inputTokens)} tokens in</span>}
            {usage.outputTokens !== null && <span>{number(usage.outputTokens)} out</span>}
            {milliseconds !== null && milliseconds > 0 && <span>{duration(milliseconds)}</span>}
            <Time at={createdAt} />
          </>
        }
      >
        <div className="stack padded">
          {problem && <p className="callout danger">{annotate(problem)}</p>}
          {text && <StoredText text={text} />}
          <ToolCalls calls={toolCalls} />
          {!problem && !text && toolCalls.length === 0 && <p className="muted">No reply was recorded.</p>}
        </div>
      </Card>
    ),
  );
}

export const ToolCalls = ({ calls }: { calls: ModelCall['toolCalls'] }) =>
  calls.map((call) => (
    <div key={call.id} className="inset">
      {call.level && <Badge tone={call.level === 'block' ? 'danger' : 'plain'}>rated {inWords(call.level)}</Badge>}
      <StoredText mono text={`${call.name}(${call.arguments})`} first={1000} />
      {call.stopped && <p className="callout">{annotate(call.stopped)}</p>}
    </div>
  ));
