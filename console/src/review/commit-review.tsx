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
import { notify } from '../ui/notices.tsx';
import { Loaded, Problem } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';
import { decide } from './decide.ts';
import { useShortcuts } from './shortcuts.ts';

export function CommitReview({ id, onDecided }: { id: string; onDecided(): void }) {
  const { isOwner } = useMe();
  const query = useGet<Commit>(route`/memory/commits/${id}`);
  const decision = useChange(async (isYes: boolean) => {
    await decide({ kind: 'commits', id }, isYes);
    notify(`${isYes ? 'Promoted' : 'Rejected'} ${shortId(id)}.`);
    onDecided();
  });
  const isOpen = isOwner && query.data?.status === 'quarantined';
  const answer = (isYes: boolean) => () => !decision.isPending && decision.mutate(isYes);
  useShortcuts({ p: isOpen && answer(true), r: isOpen && answer(false) });
  return (
    <Loaded query={query}>
      {(commit) => (
        <>
          <div className="header">
            <div className="grow">
              <h2 className="subject">{titleOf(commit)}</h2>
              <div className="meta lead">
                <Byline commit={commit} />
              </div>
            </div>
            {isOpen && (
              <div className="actions">
                <Button
                  tone="danger"
                  shortcut="r"
                  busy={decision.isPending && !decision.variables}
                  onClick={answer(false)}
                >
                  Reject
                </Button>
                <Button
                  tone="primary"
                  shortcut="p"
                  busy={decision.isPending && decision.variables}
                  onClick={answer(true)}
                >
                  Promote
                </Button>
              </div>
            )}
          </div>
          <Problem error={decision.error} />
          <WholeMessage commit={commit} />
          <Changes commit={commit} />
          {commit.packetId ? (
            <Cause id={commit.packetId} />
          ) : (
            <p className="muted">Its author was served no packet before it.</p>
          )}
        </>
      )}
    </Loaded>
  );
}

const Cause = ({ id }: { id: string }) => (
  <Card title="The packet that led to it" aside={<Link to={placeOf('packet', id)}>Open the trace</Link>}>
    <div className="stack padded">
      <Loaded query={useGet<Packet>(route`/packets/${id}`)}>{(packet) => <Shown packet={packet} />}</Loaded>
    </div>
  </Card>
);

/** External text is where a planted instruction would have come from. */
function Shown({ packet: { task, tokens, trust, parts, receipt } }: { packet: Packet }) {
  const [external, more] = useBounded(
    [...parts.entries()].filter(([, part]) => part.trust === 'external'),
    3,
  );
  return (
    <>
      <div>
        <p className="row-title">{firstLine(task.summary)}</p>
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
