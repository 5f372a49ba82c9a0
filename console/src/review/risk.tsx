import type { Approval, Assessment } from '../api/types.ts';
import { annotate } from '../ui/annotate.tsx';
import { Diff } from '../ui/diff.tsx';
import { Badge, Status } from '../ui/labels.tsx';
import { Card, Gauge } from '../ui/layout.tsx';
import { Listing } from '../ui/text.tsx';

const IS_WRITE = /^write /i;
const FIRST_HUNK = /^@@ -\d/m;

export function RequestedAction({ approval: { action, description } }: { approval: Approval }) {
  const start = IS_WRITE.test(action) ? description.search(FIRST_HUNK) : -1;
  const patch = description.slice(start).trimEnd();
  // The description is shown as a diff only if the diff view would display every line of it.
  const isDiff = start > 0 && patch.split('\n').every((line) => /^([ +-]|@@ -\d)/.test(line));
  return (
    <Card title="Exactly what will happen">
      <Listing text={isDiff ? description.slice(0, start) : description} />
      {isDiff && <Diff patch={patch} />}
    </Card>
  );
}

export const Risk = ({ score, level, tags, reasons }: Assessment) => (
  <Card
    title={
      <>
        Risk <Status is={level} />
      </>
    }
    aside={
      <span className="usage colour-3">
        <span>
          <b>{score}</b> / 10
        </span>
        <Gauge value={score} of={10} />
      </span>
    }
  >
    <div className="stack padded">
      {reasons.length === 0 ? (
        <p className="muted">Nothing in it raises the score.</p>
      ) : (
        <ul className="bullets">
          {reasons.map((reason) => (
            <li key={reason}>{annotate(reason)}</li>
          ))}
        </ul>
      )}
      {tags.length > 0 && (
        <div className="meta">
          {tags.map((tag) => (
            <Badge key={tag}>{tag}</Badge>
          ))}
        </div>
      )}
    </div>
  </Card>
);
