import { useRef } from 'react';
import { useRefreshFrom } from '../api/live.ts';
import { useChange, useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { Approval } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { annotate } from '../ui/annotate.tsx';
import { shortId } from '../ui/format.ts';
import { Button, submitHandler } from '../ui/forms.tsx';
import { IdLink, Status, Time } from '../ui/labels.tsx';
import { notify } from '../ui/notices.tsx';
import { ErrorMessage, Loaded } from '../ui/states.tsx';
import { useAcceptsInput, useIsMounted } from '../ui/timing.ts';
import { decide } from './decide.ts';
import { Passphrase } from './passphrase.tsx';
import { usePause } from './pause.ts';
import { RequestedAction, Risk } from './risk.tsx';
import { useShortcuts } from './shortcuts.ts';

export function ApprovalReview({ id, onDecided }: { id: string; onDecided(): void }) {
  const { isOwner } = useMe();
  return (
    <Loaded query={useGet<Approval>(route`/approvals/${id}`)}>
      {(approval) => (
        <>
          <div>
            <h2 className="subject">
              {annotate(approval.actor)} {approval.status === 'pending' ? 'asks' : 'asked'} for approval
            </h2>
            <div className="meta lead">
              <Status is={approval.status} />
              <span>
                asked <Time at={approval.createdAt} />
              </span>
              {approval.status === 'pending' && (
                <span>
                  expires <Time at={approval.expiresAt} />
                </span>
              )}
              {approval.runId && (
                <span>
                  in run <IdLink kind="run" id={approval.runId} />
                </span>
              )}
            </div>
          </div>
          <RequestedAction approval={approval} />
          <Risk {...approval} />
          {isOwner && approval.status === 'pending' && <DecisionForm approval={approval} onDecided={onDecided} />}
        </>
      )}
    </Loaded>
  );
}

function DecisionForm({
  approval: { id, pauseSeconds, needsPassphrase, runId, expiresAt },
  onDecided,
}: {
  approval: Approval;
  onDecided(): void;
}) {
  const secondsLeft = usePause(pauseSeconds);
  const acceptsInput = useAcceptsInput();
  const isMounted = useIsMounted();
  useRefreshFrom(expiresAt);
  const form = useRef<HTMLFormElement>(null);
  const decision = useChange(async ({ isYes, passphrase }: { isYes: boolean; passphrase?: string }) => {
    form.current?.reset();
    await decide({ kind: 'approvals', id }, isYes, passphrase);
    const next = runId ? `Continue with: docket resume ${shortId(runId)}` : 'The approval is valid for one use.';
    notify(isYes ? `Approved. ${next}` : 'Denied.');
    if (isMounted()) onDecided();
  });
  const { isPending, variables } = decision;
  const deny = () => acceptsInput && !isPending && decision.mutate({ isYes: false });
  useShortcuts({ a: acceptsInput && secondsLeft === 0 && (() => form.current?.requestSubmit()), d: deny });
  return (
    <form
      ref={form}
      className="card padded stack"
      onSubmit={submitHandler(
        (field) => !isPending && decision.mutate({ isYes: true, passphrase: field('passphrase') || undefined }),
      )}
    >
      {needsPassphrase && <Passphrase />}
      <ErrorMessage error={decision.error} />
      <div className="toolbar centred">
        <p className="muted grow">An approval is for one use of exactly this action.</p>
        <Button
          tone="danger"
          shortcut="d"
          disabled={!acceptsInput}
          busy={isPending && !variables?.isYes}
          onClick={deny}
        >
          Deny
        </Button>
        <Button
          type="submit"
          tone="primary"
          shortcut="a"
          disabled={!acceptsInput || secondsLeft > 0}
          busy={isPending && variables?.isYes}
        >
          {secondsLeft > 0 ? `Approve in ${secondsLeft} s` : 'Approve'}
        </Button>
      </div>
    </form>
  );
}
