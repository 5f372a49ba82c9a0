import { useState } from 'react';
import { pathToProfile } from '../api/profile.ts';
import { useGet } from '../api/queries.ts';
import type { Page, ProfileSummary } from '../api/types.ts';
import { annotate } from '../ui/annotate.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { plural } from '../ui/format.ts';
import { Button, Field, submitHandler } from '../ui/forms.tsx';
import { Icon } from '../ui/icon.tsx';
import { Time } from '../ui/labels.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useMe } from './me.ts';

export function ProfileSwitcher() {
  const { profile, prefix, role, canWrite, canInspect } = useMe();
  const [isOpen, setOpen] = useState(false);
  const who = (
    <span className="who">
      <strong>{annotate(profile)}</strong>
      <small>{canWrite ? role : `${role}, read-only`}</small>
    </span>
  );
  if (prefix === null) return <div className="profile">{who}</div>;
  return (
    <>
      <button type="button" className="profile" onClick={() => setOpen(true)}>
        <span className="unseen">Switch profile:</span>
        {who}
        <Icon name="switch" />
      </button>
      {isOpen && (
        <Dialog title="Switch profile" onClose={() => setOpen(false)}>
          {canInspect ? <Profiles /> : <ByName prefix={prefix} />}
        </Dialog>
      )}
    </>
  );
}

/** Asks for a profile's name, because an agent's key may use every profile under its prefix but may not list them. */
const ByName = ({ prefix }: { prefix: string }) => (
  <form className="toolbar" onSubmit={submitHandler((field) => location.assign(pathToProfile(field('profile'))))}>
    <Field label="Profile" name="profile" defaultValue={prefix} required grow />
    <Button type="submit" tone="primary">
      Open
    </Button>
  </form>
);

function Profiles() {
  const [startingWith, setStart] = useState('');
  const profiles = useGet<Page<ProfileSummary>>('/profiles', { startingWith });
  return (
    <>
      <form className="toolbar" onSubmit={submitHandler((field) => setStart(field('start')))}>
        <Field label="Name starts with" name="start" type="search" grow />
        <Button type="submit">Find</Button>
      </form>
      <Loaded query={profiles}>
        {({ items, nextCursor }) =>
          items.length === 0 ? (
            <Empty title="No profile name starts with that">Try fewer letters.</Empty>
          ) : (
            <>
              <ul className="rows card">
                {items.map(({ name, entries, updatedAt }) => (
                  <li key={name} className="row">
                    <a className="row-title row-main" href={pathToProfile(name)}>
                      {annotate(name)}
                    </a>
                    <span className="meta">
                      <span>{plural(entries, 'entry', 'entries')}</span>
                      <Time at={updatedAt} />
                    </span>
                  </li>
                ))}
              </ul>
              {nextCursor && <p className="muted">There are more. Type the start of a name to find them.</p>}
            </>
          )
        }
      </Loaded>
    </>
  );
}
