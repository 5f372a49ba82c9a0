import { Link } from 'react-router';
import type { Receipt } from '../api/types.ts';
import { pathToImpact } from '../memory/impact.tsx';
import { useMe } from '../shell/me.ts';
import { plural } from '../ui/format.ts';
import { Card, Row } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';
import { Empty } from '../ui/states.tsx';

export function Redactions({ receipt: { redactions, wouldMask } }: { receipt: Receipt }) {
  const { canInspect } = useMe();
  const secrets = wouldMask ?? redactions;
  if (secrets.length === 0)
    return (
      <Empty title="No secret was detected">
        Secrets are detected by their format and by nearby names. Read the exact text to be sure.
      </Empty>
    );
  return (
    <Card
      title={wouldMask ? 'Secrets that went out in clear' : 'Masked secrets'}
      aside="Only their fingerprints are stored"
    >
      <Rows of={secrets}>
        {({ kind, fingerprint, count }) => (
          <Row
            key={fingerprint}
            title={kind}
            after={canInspect && <Link to={pathToImpact(`secret:${fingerprint}`)}>Packets with this secret</Link>}
          >
            <span className="mono">{fingerprint}</span>
            <span>
              {wouldMask ? 'would be masked' : 'masked'} in {plural(count, 'place')}
            </span>
          </Row>
        )}
      </Rows>
    </Card>
  );
}
