import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { basename, homeOf } from '../api/profile.ts';
import { ME, useGet } from '../api/queries.ts';
import { hasCode, request } from '../api/request.ts';
import type { Me } from '../api/types.ts';
import { Button, Field, submitted } from '../ui/forms.tsx';
import { Problem } from '../ui/states.tsx';
import { MeContext } from './me.ts';

const signIn = (key: string) => request('POST', '/sign-in', { body: { key } });

export const signOut = () => request('DELETE', '/sign-in').then(() => location.assign('/'));

/** Spends the key of a one-time link, after taking it out of the address and the history. */
export async function signInByLink(): Promise<Error | null> {
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  if (!key) return null;
  history.replaceState(null, '', location.pathname + location.search);
  return signIn(key).then(
    () => null,
    (error: Error) => error,
  );
}

export function Gate({ linkError, children }: { linkError: Error | null; children: ReactNode }) {
  const { data: me, error, refetch } = useGet<Me>(ME);
  if (me) return <MeContext value={me}>{children}</MeContext>;
  if (!error) return null;
  return (
    <main className="gate">
      <img src="/icon.svg" alt="" width={40} height={40} />
      {hasCode(error, 'unauthorized') ? (
        <SignIn linkError={linkError} />
      ) : hasCode(error, 'invalid_input') || hasCode(error, 'forbidden') ? (
        <NameProfile error={error} />
      ) : (
        <>
          <h1>Docket</h1>
          <Problem error={error} retry={refetch} />
        </>
      )}
    </main>
  );
}

function SignIn({ linkError }: { linkError: Error | null }) {
  const attempt = useMutation({ mutationFn: signIn, onSuccess: () => location.reload() });
  return (
    <form className="stack" onSubmit={submitted((field) => attempt.mutate(field('key')))}>
      <h1>Sign in to Docket</h1>
      {linkError && attempt.isIdle && (
        <p className="callout warning" role="alert">
          That link has been used or has expired. Run <code>docket ui</code> again for a new one.
        </p>
      )}
      <Field label="Key" name="key" type="password" autoComplete="current-password" required />
      <Problem error={attempt.error} />
      <Button type="submit" tone="primary" busy={attempt.isPending}>
        Sign in
      </Button>
      <p className="muted">
        On your own machine, <code>docket ui</code> signs you in. On a team server, the operator makes you a key with{' '}
        <code>docket keys create</code>.
      </p>
    </form>
  );
}

function NameProfile({ error }: { error: Error }) {
  return (
    <form className="stack" onSubmit={submitted((field) => location.assign(homeOf(field('profile'))))}>
      <h1>Choose a profile</h1>
      {basename ? <Problem error={error} /> : <p className="muted">This key serves several. Name one to open.</p>}
      <Field label="Profile" name="profile" required />
      <Button type="submit" tone="primary">
        Open
      </Button>
      <Button onClick={signOut}>Sign out</Button>
    </form>
  );
}
