import { Link } from 'react-router';
import { useChange, useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { Commit, Packet } from '../api/types.ts';
import { Changes } from '../memory/changes.tsx';
import { Byline, WholeMessage } from '../memory/commit.tsx';
import { titleOf } from '../memory/commit-row.tsx';
import { sectionOf } from '../packets/origin.ts';
import { useMe } from '../shell/me.ts';
import { firstLine, plural, shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { placeOf, TrustBadge } from '../ui/labels.tsx';
import { Card } from '../ui/layout.tsx';
import { useBounded } from '../ui/lists.tsx';
import { marked } from '../ui/marks.tsx';
import { notify } from '../ui/notices.tsx';
import { Loaded, Problem } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';
import { useIsShown, useSettled } from '../ui/timing.ts';
import { decide } from './decide.ts';
import { useShortcuts } from './shortcuts.ts';

export function CommitReview({ id, onDecided }: { id: string; onDecided(): void }) {
  return (
    <Loaded query={useGet<Commit>(route`/memory/commits/${id}`)}>
      {(commit) => (
        <>
          <Decision commit={commit} onDecided={onDecided} />
          <WholeMessage commit={commit} />
          <Changes commit={commit} />
          {commit.packetId ? (
            <Cause id={commit.packetId} />
          ) : (
            <p className="muted">The author had not received a packet before this commit.</p>
          )}
        </>
      )}
    </Loaded>
  );
}

function Decision({ commit, onDecided }: { commit: Commit; onDecided(): void }) {
  const { id, status } = commit;
  const isOpen = useMe().isOwner && status === 'quarantined';
  const isSettled = useSettled();
  const isShown = useIsShown();
  const decision = useChange(async (isYes: boolean) => {
    await decide({ kind: 'commits', id }, isYes);
    notify(`${isYes ? 'Promoted' : 'Rejected'} ${shortId(id)}.`);
    if (isShown()) onDecided();
  });
  const answer = (isYes: boolean) => () => isOpen && isSettled && !decision.isPending && decision.mutate(isYes);
  useShortcuts({ p: answer(true), r: answer(false) });
  const button = (label: string, shortcut: string, isYes: boolean) => (
    <Button
      tone={isYes ? 'primary' : 'danger'}
      shortcut={shortcut}
      disabled={!isSettled}
      busy={decision.isPending && decision.variables === isYes}
      onClick={answer(isYes)}
    >
      {label}
    </Button>
  );
  return (
    <>
      <div className="header">
        <div className="grow">
          <h2 className="subject">{marked(titleOf(commit))}</h2>
          <div className="meta lead">
            <Byline commit={commit} />
          </div>
        </div>
        {isOpen && (
          <div className="actions">
            {button('Reject', 'r', false)}
            {button('Promote', 'p', true)}
          </div>
        )}
      </div>
      <Problem error={decision.error} />
    </>
  );
}

const Cause = ({ id }: { id: string }) => (
  <Card title="The packet that led to it" aside={<Link to={placeOf('packet', id)}>Open the trace</Link>}>
    <div className="stack padded">
      <Loaded query={useGet<Packet>(route`/packets/${id}`)}>{(packet) => <Shown packet={packet} />}</Loaded>
    </div>
  </Card>
);

/** Summarises a packet and shows its external text, which is where an injected instruction would have come from. */
function Shown({ packet: { task, tokens, trust, parts, receipt } }: { packet: Packet }) {
  const [external, more] = useBounded(
    [...parts.entries()].filter(([, part]) => part.trust === 'external'),
    3,
  );
  return (
    <>
      <div>
        <p className="row-title">{marked(firstLine(task.summary))}</p>
        <div className="meta">
          <TrustBadge trust={trust} />
          <span>{plural(tokens, 'token')}</span>
          <span>{receipt.sections.map(({ name }) => sectionOf(name).title).join(', ')}</span>
        </div>
      </div>
      {external.map(([index, { body }]) => (
        <div key={index} className="inset">
          <small className="muted">External text that its author was shown</small>
          <StoredText mono text={body} first={1000} />
        </div>
      ))}
      {more}
    </>
  );
}
