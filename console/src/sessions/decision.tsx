import type { SessionEvent } from '../api/types.ts';
import { ApprovalStatus } from '../review/approval-status.tsx';
import { annotate } from '../ui/annotate.tsx';
import { inWords } from '../ui/format.ts';
import { Badge, Status } from '../ui/labels.tsx';

/**
 * The label of each outcome. A coding agent asks its user for approval itself, so Docket never learns the answer to
 * "waiting".
 */
const OUTCOMES = {
  allowed: 'allowed',
  refused: 'refused',
  waiting: 'left to the user',
  passed: 'passed on to the agent',
};

export const Decision = ({
  action,
  level,
  outcome,
  reasons,
  approvalId,
}: Extract<SessionEvent, { kind: 'decision' }>) => (
  <>
    <p className="words">
      <span className="mono">{annotate(action)}</span>
      <Badge tone={level === 'block' ? 'danger' : 'plain'}>rated {inWords(level)}</Badge>
      {outcome === 'waiting' && approvalId ? <ApprovalStatus id={approvalId} /> : <Status is={OUTCOMES[outcome]} />}
    </p>
    {reasons.length > 0 && <p className="muted">{annotate(reasons.join(' '))}</p>}
  </>
);
