import { useState } from 'react';
import { Link, useParams } from 'react-router';
import { useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { Commit } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { annotate } from '../ui/annotate.tsx';
import { plural, shortId, signed } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { IdLink, Status, Time, TrustBadge } from '../ui/labels.tsx';
import { Header } from '../ui/layout.tsx';
import { Loaded } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';
import { Changes } from './changes.tsx';
import { Flagged, statusOf, titleOf } from './commit-row.tsx';
import { pathToImpact } from './impact.tsx';
import { Rollback } from './rollback.tsx';

export function CommitView() {
  const { id = '' } = useParams();
  return (
    <Loaded query={useGet<Commit>(route`/memory/commits/${id}`)}>
      {(commit) => <CommitPage key={commit.id} commit={commit} />}
    </Loaded>
  );
}

function CommitPage({ commit }: { commit: Commit }) {
  const { id, status, packetId, revertsId, rolledBackBy, receipt } = commit;
  const { isOwner, canInspect } = useMe();
  const [isUndoing, setUndoing] = useState(false);
  const actions = (
    <>
      {status === 'quarantined' && (
        <Link className="button primary" to={route`/review/commits/${id}`}>
          Review
        </Link>
      )}
      {status === 'committed' && canInspect && (
        <Link className="button" to={pathToImpact(`commit:${id}`)}>
          Impact
        </Link>
      )}
      {status === 'committed' && isOwner && !rolledBackBy && (
        <Button tone="danger" onClick={() => setUndoing(true)}>
          Roll back…
        </Button>
      )}
    </>
  );
  return (
    <>
      <Header title={titleOf(commit)} breadcrumb={['/memory/commits', 'Memory', shortId(id)]} actions={actions}>
        <Byline commit={commit} />
        {packetId && (
          <span>
            after packet <IdLink kind="packet" id={packetId} />
          </span>
        )}
        {revertsId && (
          <span>
            undoes <IdLink kind="commit" id={revertsId} />
          </span>
        )}
        {rolledBackBy && (
          <span>
            undone by <IdLink kind="commit" id={rolledBackBy} />
          </span>
        )}
        <span>{signed(receipt.tokens)} tokens</span>
      </Header>
      <FullMessage commit={commit} />
      <Changes commit={commit} />
      {isUndoing && <Rollback id={id} onClose={() => setUndoing(false)} />}
    </>
  );
}

export const FullMessage = ({ commit }: { commit: Commit }) =>
  commit.message.trim().length > titleOf(commit).length && (
    <div className="inset">
      <StoredText text={commit.message} />
    </div>
  );

export function Byline({ commit }: { commit: Commit }) {
  const { status, trust, actor, changes, createdAt, decidedBy, sessionId, receipt } = commit;
  return (
    <>
      <Status is={statusOf(commit)} />
      <Flagged commit={commit} />
      <TrustBadge trust={trust} />
      <span>
        <b>{annotate(actor)}</b> made {plural(changes, 'change')} <Time at={createdAt} />
      </span>
      {decidedBy && (
        <span>
          {status === 'rejected' ? 'rejected' : 'promoted'} by {annotate(decidedBy)}
        </span>
      )}
      {sessionId && (
        <span>
          in session <IdLink kind="session" id={sessionId} />
        </span>
      )}
      {receipt.redactions > 0 && <span>{plural(receipt.redactions, 'secret')} masked</span>}
    </>
  );
}
