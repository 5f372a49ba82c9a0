import { useState } from 'react';
import { useGet } from '../api/queries.ts';
import { post, remove, route } from '../api/request.ts';
import type { Erasable, Hold } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { Confirm, ConfirmPlan } from '../ui/confirm.tsx';
import { capitalised } from '../ui/format.ts';
import { Button, Field, type FieldReader, Select, submitHandler } from '../ui/forms.tsx';
import { Badge, Time } from '../ui/labels.tsx';
import { Card, Row } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';
import { Loaded } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { describeErased, ErasurePlan, erase, PermanentWarning } from './erase.tsx';

const KINDS: Erasable[] = ['session', 'message', 'item', 'block', 'document', 'packet', 'run', 'profile'];

export function Erasures() {
  const me = useMe();
  const { values } = useUrlState();
  const [target, setTarget] = useState<Target>();
  return (
    <>
      <Card title="Erase permanently" aside="Also erases the summaries, packets and packs that contain it">
        {me.erase ? (
          <form
            className="toolbar padded"
            onSubmit={submitHandler((field) => setTarget({ kind: field('kind') as Erasable, id: field('id').trim() }))}
          >
            <Select
              label="Kind"
              name="kind"
              defaultValue={values.kind}
              options={KINDS.map((kind) => [kind, capitalised(kind)])}
            />
            <Field label="Id or name. A message is SESSION:NUMBER" name="id" defaultValue={values.id} required grow />
            <Button type="submit">Show the plan…</Button>
          </form>
        ) : (
          <p className="padded muted">
            {me.isOwner ? 'On this server, only the operator erases.' : 'Only an owner erases.'}
          </p>
        )}
      </Card>
      <Holds />
      {target && <Erase {...target} onClose={() => setTarget(undefined)} />}
    </>
  );
}

interface Target {
  kind: Erasable;
  id: string;
}

function Erase({ kind, id, onClose }: Target & { onClose(): void }) {
  const isProfile = kind === 'profile';
  const act = async (field: FieldReader) => {
    if (isProfile && field('again') !== id) throw new Error("That is not the profile's name, so nothing was erased");
    return `Erased ${describeErased(await erase(kind, id)).join(', ') || 'nothing'}.`;
  };
  return (
    <ConfirmPlan
      title={`Erase the ${kind} ${id}`}
      verb="Erase permanently"
      plan={() => erase(kind, id, { dryRun: true })}
      isEmpty={(plan) => !isProfile && describeErased(plan).length === 0}
      act={act}
      onClose={onClose}
    >
      {(plan) => (
        <>
          <ErasurePlan plan={plan} />
          {isProfile && <p>Everything else in the profile is erased too, including its keys.</p>}
          <PermanentWarning />
          {isProfile && <Field label="Type the profile's name" name="again" required />}
        </>
      )}
    </ConfirmPlan>
  );
}

function Holds() {
  const { isOwner } = useMe();
  const [reason, setReason] = useState('');
  const [lifted, setLifted] = useState<Hold>();
  const stateOf = (hold: Hold) =>
    hold.liftedAt ? (
      <Badge>lifted</Badge>
    ) : (
      <>
        <Badge tone="warning">in force</Badge>
        {isOwner && <Button onClick={() => setLifted(hold)}>Lift…</Button>}
      </>
    );
  return (
    <Card title="Legal holds" aside="Nothing is erased while one is in force">
      <Loaded query={useGet<Hold[]>('/holds')}>
        {(holds) => (
          <Rows of={holds}>
            {(hold) => (
              <Row key={hold.id} title={hold.reason} after={stateOf(hold)}>
                <span>{hold.actor}</span>
                <Time at={hold.placedAt} />
              </Row>
            )}
          </Rows>
        )}
      </Loaded>
      {isOwner && (
        <form className="toolbar padded" onSubmit={submitHandler((field) => setReason(field('reason').trim()))}>
          <Field label="Reason" name="reason" required grow />
          <Button type="submit">Place a hold…</Button>
        </form>
      )}
      {reason && (
        <Confirm
          title="Place a legal hold"
          verb="Place the hold"
          tone="primary"
          act={() => post('/holds', { reason }).then(() => 'The hold is in force.')}
          onClose={() => setReason('')}
        >
          <p>
            Erasure, forgetting and retention stop in this profile. Only the key that you are signed in with, or the
            operator, can lift the hold.
          </p>
        </Confirm>
      )}
      {lifted && (
        <Confirm
          title="Lift the legal hold"
          verb="Lift the hold"
          act={() => remove(route`/holds/${lifted.id}`).then(() => 'The hold is lifted.')}
          onClose={() => setLifted(undefined)}
        >
          <p>
            Unless another hold is in force, retention resumes, and packets whose erasure had to wait are erased at
            once.
          </p>
        </Confirm>
      )}
    </Card>
  );
}
