import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Flagged, titleOf } from '../memory/commit-row.tsx';
import { annotate } from '../ui/annotate.tsx';
import { Icon } from '../ui/icon.tsx';
import { Status, Time, TrustBadge } from '../ui/labels.tsx';
import { pathToEntry, type ReviewEntry } from './waiting.ts';

interface Props {
  entry: ReviewEntry;
  isCurrent?: boolean;
  search?: string;
  before?: ReactNode;
}

export function EntryRow({ entry, isCurrent, search = '', before }: Props) {
  const isCommit = entry.kind === 'commits';
  const { actor, createdAt } = isCommit ? entry.commit : entry.approval;
  return (
    <li className="row">
      {before || <Icon name={isCommit ? 'commit' : 'action'} />}
      <div className="row-main">
        <Link
          className={isCommit ? 'row-title' : 'row-title mono'}
          to={pathToEntry(entry) + search}
          aria-current={isCurrent ? 'true' : undefined}
        >
          {annotate(isCommit ? titleOf(entry.commit) : entry.approval.action)}
        </Link>
        <div className="meta">
          <span>{annotate(actor)}</span>
          <Time at={createdAt} />
        </div>
      </div>
      <div className="row-after">
        {isCommit ? (
          <>
            <Flagged commit={entry.commit} />
            {entry.commit.trust === 'external' && <TrustBadge trust="external" />}
          </>
        ) : (
          <Status is={entry.approval.level} />
        )}
      </div>
    </li>
  );
}
