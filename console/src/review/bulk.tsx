import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useChange } from '../api/queries.ts';
import { get, hasCode, route } from '../api/request.ts';
import type { Approval } from '../api/types.ts';
import { Flagged, titleOf } from '../memory/commit-row.tsx';
import { annotate } from '../ui/annotate.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { plural } from '../ui/format.ts';
import { Button, submitHandler } from '../ui/forms.tsx';
import { Badge, Status, TrustBadge } from '../ui/labels.tsx';
import { notify, warn } from '../ui/notices.tsx';
import { ErrorMessage, Loaded } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';
import { useAcceptsInput, useIsMounted } from '../ui/timing.ts';
import { decide } from './decide.ts';
import { Passphrase } from './passphrase.tsx';
import { usePause } from './pause.ts';
import type { ReviewEntry } from './waiting.ts';

export interface BulkRequest {
  entries: ReviewEntry[];
  isYes: boolean;
}

interface Props extends BulkRequest {
  onClose(): void;
  onDone(): void;
}

export function Bulk(props: Props) {
  const { entries, isYes, onClose } = props;
  const toOpen = isYes ? entries.filter(({ kind }) => kind === 'approvals').map(({ id }) => id) : [];
  // Each approval is opened here to start its pause, so a bulk decision cannot skip the pause.
  const opened = useQuery({
    queryKey: ['/approvals', toOpen],
    queryFn: () => Promise.all(toOpen.map((id) => get<Approval>(route`/approvals/${id}`))),
  });
  const counted = (kind: ReviewEntry['kind'], verb: string, noun: string) => {
    const { length } = entries.filter((entry) => entry.kind === kind);
    return length > 0 ? [`${verb} ${plural(length, noun)}`] : [];
  };
  const title = [
    ...counted('approvals', isYes ? 'Approve' : 'Deny', 'action'),
    ...counted('commits', isYes ? 'Promote' : 'Reject', 'commit'),
  ].join(' · ');
  return (
    <Dialog title={title} onClose={onClose}>
      <Loaded query={opened}>{(approvals) => <Confirmation {...props} approvals={approvals} />}</Loaded>
    </Dialog>
  );
}

function Confirmation({ entries, isYes, approvals, onClose, onDone }: Props & { approvals: Approval[] }) {
  const secondsLeft = usePause(Math.max(0, ...approvals.map(({ pauseSeconds }) => pauseSeconds)));
  const acceptsInput = useAcceptsInput();
  const isMounted = useIsMounted();
  const [outcomes, setOutcomes] = useState<Record<string, Error | 'done'>>({});
  const work = useChange(async (passphrase: string | undefined) => {
    let done = entries.filter(({ id }) => outcomes[id] === 'done').length;
    // Entries are decided oldest first, in the order in which they were proposed.
    for (const entry of entries.toReversed().filter(({ id }) => outcomes[id] !== 'done')) {
      // If the user has closed the dialog, the remaining entries are left undecided.
      if (!isMounted()) return warn(`Stopped after ${done} of ${entries.length}. The others are still waiting.`);
      const outcome = await decide(entry, isYes, passphrase).then(
        () => 'done' as const,
        (error: Error) => error,
      );
      setOutcomes((known) => ({ ...known, [entry.id]: outcome }));
      if (outcome === 'done') done++;
      // Stop at a wrong passphrase, which would otherwise use up one attempt on every remaining approval.
      if (hasCode(outcome, 'forbidden')) break;
    }
    if (done < entries.length) return;
    notify(`${isYes ? 'Accepted' : 'Refused'} ${entries.length}.`);
    if (!isMounted()) return;
    onDone();
    onClose();
  });
  return (
    <form className="stack" onSubmit={submitHandler((field) => work.mutate(field('passphrase') || undefined))}>
      <ul className="rows card">
        {entries.map((entry) => {
          const outcome = outcomes[entry.id];
          return (
            <li key={entry.id} className="row">
              <div className="row-main">
                {entry.kind === 'commits' ? (
                  annotate(titleOf(entry.commit))
                ) : (
                  <StoredText mono text={entry.approval.description} />
                )}
                {outcome instanceof Error && <ErrorMessage error={outcome} />}
              </div>
              <div className="row-after">
                {entry.kind === 'commits' ? (
                  <>
                    <Flagged commit={entry.commit} />
                    <TrustBadge trust={entry.commit.trust} />
                  </>
                ) : (
                  <Status is={entry.approval.level} />
                )}
                {outcome === 'done' && <Badge tone="good">done</Badge>}
              </div>
            </li>
          );
        })}
      </ul>
      {approvals.some(({ needsPassphrase }) => needsPassphrase) && <Passphrase />}
      <div className="actions">
        <Button onClick={onClose}>{work.isIdle ? 'Cancel' : work.isPending ? 'Stop' : 'Close'}</Button>
        <Button
          type="submit"
          tone={isYes ? 'primary' : 'danger'}
          disabled={!acceptsInput || secondsLeft > 0}
          busy={work.isPending}
        >
          {isYes ? 'Accept all' : 'Refuse all'}
          {secondsLeft > 0 && ` in ${secondsLeft} s`}
        </Button>
      </div>
    </form>
  );
}
