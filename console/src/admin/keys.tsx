import { useState } from 'react';
import { post, remove, route } from '../api/request.ts';
import type { ApiKey } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { Confirm } from '../ui/confirm.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { fullTime, shortId } from '../ui/format.ts';
import { Button, Field, Select, submitHandler } from '../ui/forms.tsx';
import { Icon } from '../ui/icon.tsx';
import { Status, Time } from '../ui/labels.tsx';
import { DetailList, Row } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { Empty } from '../ui/states.tsx';

const DAY = 86_400_000;

/**
 * What each role may do. Auditor and service keys are missing because they span profiles, so only the operator creates
 * them.
 */
const ROLE_DESCRIPTIONS: Record<string, string> = {
  agent: 'Build packets, chat, read memory and propose commits. It cannot approve anything.',
  system: 'Do what an agent may, and also write memory, add documents, run jobs and read the ledger.',
  owner: 'Do everything in this profile, including reviews, keys and erasure.',
};

interface NewKey {
  role: string;
  name: string | undefined;
  expiresAt: string | undefined;
}

export function Keys() {
  const { isOwner, profile, actor } = useMe();
  const [planned, setPlanned] = useState<NewKey>();
  const [createdKey, setCreatedKey] = useState<string>();
  const [revoked, setRevoked] = useState<ApiKey>();
  const plan = submitHandler((field) =>
    setPlanned({
      role: field('role'),
      name: field('name').trim() || undefined,
      expiresAt: field('days') ? new Date(Date.now() + Number(field('days')) * DAY).toISOString() : undefined,
    }),
  );
  const create = async () => {
    setCreatedKey((await post<{ key: string }>('/keys', planned)).key);
    return 'The key was created.';
  };
  return (
    <>
      {isOwner && (
        <form className="toolbar" onSubmit={plan}>
          <Field label="Name" name="name" grow />
          <Select label="Role" name="role" options={Object.keys(ROLE_DESCRIPTIONS).map((role) => [role, role])} />
          <Field label="Days until it expires" name="days" type="number" min={1} max={36_500} placeholder="Never" />
          <Button type="submit" tone="primary">
            Create a key…
          </Button>
        </form>
      )}
      {createdKey && (
        <div className="callout good" role="status">
          <div className="grow">
            <strong>Copy the key now. It is not shown again.</strong>
            <p className="mono">{createdKey}</p>
          </div>
          <CopyButton text={createdKey} />
        </div>
      )}
      <Paged<ApiKey>
        path="/keys"
        hasTexts={false}
        empty={<Empty title="No keys">A program or a person needs one to use this profile over HTTP.</Empty>}
      >
        {(key) => (
          <Row
            key={key.id}
            title={key.name}
            before={<Icon name="key" />}
            after={
              <>
                <Status is={key.status} />
                {isOwner && key.status === 'active' && (
                  <Button tone="danger" aria-label={`Revoke ${key.name}`} onClick={() => setRevoked(key)}>
                    Revoke…
                  </Button>
                )}
              </>
            }
          >
            <span className="mono">{shortId(key.id)}</span>
            <span>{key.role}</span>
            {key.prefix !== null && <span>{key.prefix ? `profiles under ${key.prefix}` : 'every profile'}</span>}
            <span>
              created <Time at={key.createdAt} />
            </span>
            {key.expiresAt && key.status === 'active' && (
              <span>
                expires <Time at={key.expiresAt} />
              </span>
            )}
          </Row>
        )}
      </Paged>
      {planned && (
        <Confirm
          title="Create a key"
          verb="Create the key"
          tone="primary"
          act={create}
          onClose={() => setPlanned(undefined)}
        >
          <DetailList
            of={{
              Name: planned.name,
              Profile: profile,
              Role: planned.role,
              'It may': ROLE_DESCRIPTIONS[planned.role],
              Expires: planned.expiresAt ? fullTime(planned.expiresAt) : 'Never',
            }}
          />
        </Confirm>
      )}
      {revoked && (
        <Confirm
          title={`Revoke ${revoked.name}`}
          verb="Revoke"
          act={() => remove(route`/keys/${revoked.id}`).then(() => 'Revoked.')}
          onClose={() => setRevoked(undefined)}
        >
          <p>
            Every program and sign-in that uses this {revoked.role}'s key is refused from now on. It cannot be made
            valid again.
          </p>
          {revoked.name === actor && (
            <p className="callout warning">You are signed in with a key of this name, and may be signed out.</p>
          )}
        </Confirm>
      )}
    </>
  );
}
