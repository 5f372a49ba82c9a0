import type { Pattern } from '../api/types.ts';
import { Filters } from '../ui/filters.tsx';
import { IdLink, Status, Time } from '../ui/labels.tsx';
import { Row } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { Empty } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';

const MEANINGS: Record<Pattern['kind'], string> = {
  refusal: 'the action was blocked or denied',
  hasty_confirmation: 'approved within a second of the pause',
  retry_after_refusal: 'very similar to an action that was just refused',
  low_confidence: 'one of several low-confidence attempts',
  wrong_passphrase: 'the passphrase was mistyped, so nothing was decided',
};

export function Patterns() {
  const { kind } = useUrlState().values;
  const empty = (
    <Empty title="No patterns">
      The guard records refusals, retries, hasty approvals and low-confidence attempts here.
    </Empty>
  );
  return (
    <>
      <Filters fields={{ kind: { label: 'Kind', options: ['all', ...Object.keys(MEANINGS)] } }} />
      <Paged<Pattern> path="/patterns" filter={{ kind }} empty={empty}>
        {({ id, kind, action, actor, runId, details: { approvalId, why }, createdAt }) => (
          <Row key={id} title={<span className="mono">{action}</span>} after={<Status is={kind} />}>
            <span>{why === 'wrong_passphrase' ? 'a wrong passphrase was given' : MEANINGS[kind]}</span>
            <span>{actor}</span>
            {runId && (
              <span>
                run <IdLink kind="run" id={runId} />
              </span>
            )}
            {typeof approvalId === 'string' && (
              <span>
                approval <IdLink kind="approval" id={approvalId} />
              </span>
            )}
            <Time at={createdAt} />
          </Row>
        )}
      </Paged>
    </>
  );
}
