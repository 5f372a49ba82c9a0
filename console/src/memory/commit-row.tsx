import type { CommitSummary } from '../api/types.ts';
import { firstLine, plural, shortId } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';
import { Badge, pathTo, Status, Time, TrustBadge } from '../ui/labels.tsx';
import { Row } from '../ui/layout.tsx';

export const titleOf = ({ id, message }: CommitSummary): string => firstLine(message) || `Commit ${shortId(id)}`;

export const statusOf = ({ status, rolledBackBy }: CommitSummary): string => (rolledBackBy ? 'rolled_back' : status);

export const Flagged = ({ commit }: { commit: CommitSummary }) =>
  commit.flags.length > 0 && (
    <Badge tone="danger">
      <Icon name="flag" /> flagged
    </Badge>
  );

export const CommitRow = ({ commit }: { commit: CommitSummary }) => (
  <Row
    to={pathTo('commit', commit.id)}
    title={titleOf(commit)}
    before={<Icon name="commit" />}
    after={
      <>
        <Flagged commit={commit} />
        {statusOf(commit) !== 'committed' && <Status is={statusOf(commit)} />}
        {commit.kind !== 'edit' && <Badge>{commit.kind}</Badge>}
        <TrustBadge trust={commit.trust} />
      </>
    }
  >
    <span className="mono">{shortId(commit.id)}</span>
    <span>{commit.actor}</span>
    <span>{plural(commit.changes, 'change')}</span>
    <Time at={commit.decidedAt ?? commit.createdAt} />
  </Row>
);
