import type { Commit, CommitChange } from '../api/types.ts';
import { annotate } from '../ui/annotate.tsx';
import { Diff } from '../ui/diff.tsx';
import { capitalised, inWords, shortId, signed } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';
import { IdLink, Status } from '../ui/labels.tsx';
import { Card, DetailList } from '../ui/layout.tsx';
import { useShowMore } from '../ui/lists.tsx';

const FIELDS = ['title', 'key', 'tags', 'tier', 'namespace', 'confidence', 'pinned', 'expiresAt'] as const;

const targetOf = ({ block, item }: CommitChange): string => item ?? `block:${block}`;

/** Shows a commit's changes as diffs, each with its flags underneath. Flagged changes come first. */
export function Changes({ commit: { receipt, flags, status } }: { commit: Commit }) {
  const flagsOn = Map.groupBy(flags, ({ target }) => target);
  const isFlagged = (change: CommitChange) => Number(flagsOn.has(targetOf(change)));
  const [shown, more] = useShowMore(
    receipt.changes.toSorted((a, b) => isFlagged(b) - isFlagged(a)),
    20,
  );
  return (
    <>
      {shown.map((change) => (
        <Card
          key={targetOf(change)}
          title={
            change.item ? (
              <>
                Item{' '}
                {status === 'committed' || change.before ? (
                  <IdLink kind="item" id={change.item} />
                ) : (
                  <span className="mono">{shortId(change.item)}</span>
                )}
              </>
            ) : (
              <>
                Block <span className="mono">{change.block}</span>
              </>
            )
          }
          aside={
            <>
              <span>{signed(change.tokens)} tokens</span>
              <Status is={change.op} />
            </>
          }
        >
          {change.diff && <Diff patch={change.diff} />}
          {flagsOn.get(targetOf(change))?.map(({ kind, detail }) => (
            <div key={kind + detail} className="flag">
              <Icon name="flag" />
              <p>
                <strong>{capitalised(inWords(kind))}:</strong> {annotate(detail)}
              </p>
            </div>
          ))}
          {change.item && <Fields {...change} />}
        </Card>
      ))}
      {more}
    </>
  );
}

/**
 * Shows the item's other changed fields. The diff covers only the content, but a title or a tag also reaches a model.
 */
function Fields({ before, after }: CommitChange) {
  const textOf = (value: unknown) => (value === true ? 'yes' : value || value === 0 ? [value].flat().join(', ') : '');
  const fields = FIELDS.flatMap((name) => {
    const [old, now] = [textOf(before?.[name]), textOf(after?.[name])];
    if (old === now || !after) return [];
    const value = before ? (
      <>
        <del>{annotate(old || 'none')}</del> → <ins>{annotate(now || 'none')}</ins>
      </>
    ) : (
      annotate(now)
    );
    return [[name === 'expiresAt' ? 'Expires' : capitalised(name), value]];
  });
  return (
    fields.length > 0 && (
      <div className="card-foot inline">
        <DetailList of={Object.fromEntries(fields)} />
      </div>
    )
  );
}
