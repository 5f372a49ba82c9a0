import { useMutation } from '@tanstack/react-query';
import { post } from '../api/request.ts';
import type { LedgerEntry, LedgerVerdict } from '../api/types.ts';
import { DAMAGED } from '../ui/damage.tsx';
import { Filters } from '../ui/filters.tsx';
import { number, plural, shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { Icon } from '../ui/icon.tsx';
import { IdLink, Time } from '../ui/labels.tsx';
import { Row } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { Empty, ErrorMessage } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';

/** Maps an entry's type to the kind of its subject, for subjects that have a page to link to. */
const SUBJECTS = [
  [/^packet\./, 'packet'],
  [/^memory\.(committed|quarantined|promoted|rejected)$/, 'commit'],
  [/^session\./, 'session'],
  [/^document\.(added|removed)$/, 'document'],
  [/^run\./, 'run'],
  [/^approval\./, 'approval'],
] as const;

export function Ledger() {
  const { type } = useUrlState().values;
  const verify = useMutation({ mutationFn: () => post<LedgerVerdict>('/ledger/verify') });
  const empty = (
    <Empty title="No entries">
      {type
        ? 'Enter a full type name, such as memory.promoted.'
        : 'The first packet, commit or session starts the ledger.'}
    </Empty>
  );
  return (
    <>
      <Filters fields={{ type: { label: 'Type' } }}>
        <Button tone="primary" busy={verify.isPending} onClick={() => verify.mutate()}>
          Verify the ledger
        </Button>
      </Filters>
      <ErrorMessage error={verify.error} />
      {verify.data && <Verdict {...verify.data} />}
      <Paged<LedgerEntry> path="/ledger" filter={{ type }} empty={empty}>
        {({ seq, type, subject, caller, at }) => {
          if (type === DAMAGED)
            return <Row key={seq} before={<span className="numeric entry">{number(seq)}</span>} title={type} />;
          const kind = SUBJECTS.find(([pattern]) => pattern.test(type))?.[1];
          return (
            <Row
              key={seq}
              before={<span className="numeric entry">{number(seq)}</span>}
              title={<span className="mono">{type}</span>}
            >
              {kind ? (
                <IdLink kind={kind} id={subject} />
              ) : (
                <span className="mono" title={subject}>
                  {/^[0-9a-f]{24}$/.test(subject) ? shortId(subject) : subject}
                </span>
              )}
              <span>
                {caller.actor}, by {caller.surface}
              </span>
              <Time at={at} />
            </Row>
          );
        }}
      </Paged>
    </>
  );
}

const Verdict = ({ size, root, fault }: LedgerVerdict) =>
  fault ? (
    <div className="callout danger" role="alert">
      <div>
        <strong>The ledger fails at entry {number(fault.seq)}</strong>
        <p>{fault.message}. Keep this store as it is, and compare it with a backup.</p>
      </div>
    </div>
  ) : (
    <div className="callout good" role="status">
      <Icon name="check" />
      <div className="grow">
        <strong>The ledger is intact: {plural(size, 'entry', 'entries')} checked</strong>
        <p>
          Root <span className="mono">{root}</span>
        </p>
      </div>
    </div>
  );
