import { useState } from 'react';
import { useChange, useGet } from '../api/queries.ts';
import { post, remove, request, route } from '../api/request.ts';
import type { Grant } from '../api/types.ts';
import { Passphrase } from '../review/passphrase.tsx';
import { useMe } from '../shell/me.ts';
import { annotate } from '../ui/annotate.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { inWords, plural } from '../ui/format.ts';
import { Button, Field, type FieldReader, Select, submitHandler } from '../ui/forms.tsx';
import { Status, Time } from '../ui/labels.tsx';
import { Card, Row } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { notify } from '../ui/notices.tsx';
import { Empty, ErrorMessage } from '../ui/states.tsx';

const LEVELS = ['confirm', 'confirm_sensitive', 'verify'];

interface NewGrant {
  scope: string;
  level: string;
  seconds: number;
  uses: number;
}

export function Grants() {
  const { isOwner } = useMe();
  const [planned, setPlanned] = useState<NewGrant>();
  const [ended, setEnded] = useState<Grant>();
  const plan = submitHandler((field) =>
    setPlanned({
      scope: field('scope').trim(),
      level: field('level'),
      seconds: 60 * Number(field('minutes')),
      uses: Number(field('uses')),
    }),
  );
  const create = (field: FieldReader) =>
    post('/grants', { ...planned, passphrase: field('passphrase') || undefined }).then(() => 'Granted.');
  return (
    <>
      {isOwner && (
        <form className="toolbar" onSubmit={plan}>
          <Field label="Scope" name="scope" placeholder="tool:run_command, tool:* or op:file.write" required grow />
          <Select label="Up to the level" name="level" options={LEVELS.map((level) => [level, inWords(level)])} />
          <Field label="Minutes" name="minutes" type="number" min={1} defaultValue={5} required />
          <Field label="Uses" name="uses" type="number" min={1} defaultValue={1} required />
          <Button type="submit" tone="primary">
            Grant…
          </Button>
        </form>
      )}
      <Paged<Grant>
        path="/grants"
        hasTexts={false}
        empty={<Empty title="No grants">A grant lets a kind of action pass without an approval, for a while.</Empty>}
      >
        {(grant) => <GrantRow key={grant.id} grant={grant} onEnd={isOwner ? () => setEnded(grant) : undefined} />}
      </Paged>
      {isOwner && <SetPassphrase />}
      {planned && (
        <Confirm title="Grant" verb="Grant" tone="primary" act={create} onClose={() => setPlanned(undefined)}>
          <p>
            For {plural(planned.seconds / 60, 'minute')}, up to {plural(planned.uses, 'action')} in the scope{' '}
            <code>{annotate(planned.scope)}</code> will pass without an approval, if rated {inWords(planned.level)} or
            lower. This applies to every agent in the profile.
          </p>
          {planned.level === 'verify' && <Passphrase isForGrant />}
        </Confirm>
      )}
      {ended && (
        <Confirm
          title={`End the grant for ${ended.scope}`}
          verb="End it"
          act={() => remove(route`/grants/${ended.id}`).then(() => 'The grant has ended.')}
          onClose={() => setEnded(undefined)}
        >
          <p>It has {plural(ended.usesLeft, 'use')} left. Such actions will need an approval again.</p>
        </Confirm>
      )}
    </>
  );
}

function GrantRow({
  grant: { scope, level, status, usesLeft, expiresAt },
  onEnd,
}: {
  grant: Grant;
  onEnd: (() => void) | undefined;
}) {
  // The expiry time is checked here too. An auditor's read does not record an expiry, so the row may still say active.
  const isActive = status === 'active' && Date.parse(expiresAt) > Date.now();
  return (
    <Row
      title={<span className="mono">{scope}</span>}
      after={
        <>
          <Status is={status === 'active' && !isActive ? 'expired' : status} />
          {isActive && onEnd && (
            <Button tone="danger" aria-label={`End ${scope}`} onClick={onEnd}>
              End…
            </Button>
          )}
        </>
      }
    >
      <span>up to {inWords(level)}</span>
      {isActive && <span>{plural(usesLeft, 'use')} left</span>}
      {isActive && (
        <span>
          expires <Time at={expiresAt} />
        </span>
      )}
    </Row>
  );
}

function SetPassphrase() {
  const { isSet } = useGet<{ isSet: boolean }>('/guard/passphrase').data ?? {};
  const [changes, setChanges] = useState(0);
  const change = useChange(async (field: FieldReader) => {
    if (field('passphrase') !== field('again')) throw new Error('The two new passphrases differ');
    await request('PUT', '/guard/passphrase', {
      body: { passphrase: field('passphrase'), current: field('current') || undefined },
    });
    setChanges(changes + 1);
    notify('The passphrase is set.');
  });
  return (
    <Card title="Passphrase" aside="Actions and grants at the level verify need it">
      <div className="stack padded">
        <form key={changes} className="toolbar" onSubmit={submitHandler(change.mutate)}>
          {isSet && <Field label="Current" name="current" type="password" required grow />}
          <Field label="New" name="passphrase" type="password" minLength={8} required grow />
          <Field label="New, again" name="again" type="password" required grow />
          <Button type="submit" busy={change.isPending}>
            {isSet ? 'Change' : 'Set'}
          </Button>
        </form>
        <ErrorMessage error={change.error} />
      </div>
    </Card>
  );
}
