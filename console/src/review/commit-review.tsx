import { Link } from 'react-router';
import { useChange, useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { Commit, Packet } from '../api/types.ts';
import { Changes } from '../memory/changes.tsx';
import { Byline, FullMessage } from '../memory/commit.tsx';
import { titleOf } from '../memory/commit-row.tsx';
import { sectionOf } from '../packets/origin.ts';
import { useMe } from '../shell/me.ts';
import { annotate } from '../ui/annotate.tsx';
import { firstLine, plural, shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { pathTo, TrustBadge } from '../ui/labels.tsx';
import { Card } from '../ui/layout.tsx';
import { useShowMore } from '../ui/lists.tsx';
import { notify } from '../ui/notices.tsx';
import { ErrorMessage, Loaded } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';
import { useAcceptsInput, useIsMounted } from '../ui/timing.ts';
import { decide } from './decide.ts';
import { useShortcuts } from './shortcuts.ts';

export function CommitReview({ id, onDecided }: { id: string; onDecided(): void }) {
  return (
    <Loaded query={useGet<Commit>(route`/memory/commits/${id}`)}>
      {(commit) => (
        <>
          <Decision commit={commit} onDecided={onDecided} />
          <FullMessage commit={commit} />
          <Changes commit={commit} />
          {commit.packetId ? (
            <SourcePacket id={commit.packetId} />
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
  const acceptsInput = useAcceptsInput();
  const isMounted = useIsMounted();
  const decision = useChange(async (isYes: boolean) => {
    await decide({ kind: 'commits', id }, isYes);
    notify(`${isYes ? 'Promoted' : 'Rejected'} ${shortId(id)}.`);
    if (isMounted()) onDecided();
  });
  const answer = (isYes: boolean) => () => isOpen && acceptsInput && !decision.isPending && decision.mutate(isYes);
  useShortcuts({ p: answer(true), r: answer(false) });
  const button = (label: string, shortcut: string, isYes: boolean) => (
    <Button
      tone={isYes ? 'primary' : 'danger'}
      shortcut={shortcut}
      disabled={!acceptsInput}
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
          <h2 className="subject">{annotate(titleOf(commit))}</h2>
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
      <ErrorMessage error={decision.error} />
    </>
  );
}

const SourcePacket = ({ id }: { id: string }) => (
  <Card title="The packet that led to it" aside={<Link to={pathTo('packet', id)}>Open the trace</Link>}>
    <div className="stack padded">
      <Loaded query={useGet<Packet>(route`/packets/${id}`)}>{(packet) => <PacketOverview packet={packet} />}</Loaded>
    </div>
  </Card>
);

/** Summarises a packet and shows its external text, which is where an injected instruction would have come from. */
function PacketOverview({ packet: { task, tokens, trust, parts, receipt } }: { packet: Packet }) {
  const [external, more] = useShowMore(
    [...parts.entries()].filter(([, part]) => part.trust === 'external'),
    3,
  );
  return (
    <>
      <div>
        <p className="row-title">{annotate(firstLine(task.summary))}</p>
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
