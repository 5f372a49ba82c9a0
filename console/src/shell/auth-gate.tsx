import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { basename, pathToProfile, pinProfile } from '../api/profile.ts';
import { refresh, refreshSignIn, useGet } from '../api/queries.ts';
import { hasCode, isTransient, ME } from '../api/request.ts';
import type { Me } from '../api/types.ts';
import { annotate } from '../ui/annotate.tsx';
import { Button, Field, submitHandler } from '../ui/forms.tsx';
import { ErrorMessage } from '../ui/states.tsx';
import { MeContext } from './me.ts';
import { signIn, signOut, startOver } from './sign-in.ts';

const nameOf = ({ profile, role }: Me): string => `${profile} (${role})`;

/**
 * Renders the console only while the tab's original profile and role are signed in. Otherwise it shows a sign-in form,
 * and the tab's drafts are kept until that user returns.
 */
export function AuthGate({ linkError, children }: { linkError: Error | null; children: ReactNode }) {
  const { data, error, refetch } = useGet<Me>(ME);
  const me = error && !isTransient(error) ? undefined : data;
  const [first, setFirst] = useState<Me>();
  if (me && !first) {
    pinProfile(me.profile);
    setFirst(me);
  }
  if (me && first && nameOf(me) === nameOf(first)) return <MeContext value={me}>{children}</MeContext>;
  if (!me && !error) return null;
  return (
    <main className="gate">
      <img src="/icon.svg" alt="" width={40} height={40} />
      {hasCode(error, 'unauthorized') ? (
        <SignIn linkError={linkError} ended={first} />
      ) : first ? (
        <SignInChanged was={first} now={me} />
      ) : error && !isTransient(error) ? (
        <ChooseProfile error={error} />
      ) : (
        <>
          <h1>Docket</h1>
          <ErrorMessage error={error} retry={refetch} />
        </>
      )}
    </main>
  );
}

function KeyForm() {
  const attempt = useMutation({ mutationFn: signIn, onSuccess: () => refreshSignIn().then(refresh) });
  return (
    <form className="stack" onSubmit={submitHandler((field) => attempt.mutate(field('key')))}>
      <Field label="Key" name="key" type="password" autoComplete="current-password" required />
      <ErrorMessage error={attempt.error} />
      <Button type="submit" tone="primary" busy={attempt.isPending}>
        Sign in
      </Button>
    </form>
  );
}

const SignIn = ({ linkError, ended }: { linkError: Error | null; ended: Me | undefined }) => (
  <>
    <h1>Sign in to Docket</h1>
    {ended ? (
      <p className="callout warning" role="alert">
        The sign-in has ended. Sign in as {annotate(nameOf(ended))} again to continue where you were.
      </p>
    ) : (
      linkError && (
        <p className="callout warning" role="alert">
          That link has been used or has expired. Run <code>docket ui</code> again for a new one.
        </p>
      )
    )}
    <KeyForm />
    <p className="muted">
      On your own machine, <code>docket ui</code> signs you in. On a team server, an owner or the operator creates your
      key.
    </p>
  </>
);

const SignInChanged = ({ was, now }: { was: Me; now: Me | undefined }) => (
  <>
    <h1>The sign-in has changed</h1>
    <p className="callout warning" role="alert">
      This tab showed {annotate(nameOf(was))}, and this browser is now signed in{' '}
      {now ? <>as {annotate(nameOf(now))}</> : 'with another key'}. To keep your drafts, sign in as before.
    </p>
    <KeyForm />
    <Button onClick={startOver}>Continue with the new sign-in</Button>
  </>
);

function ChooseProfile({ error }: { error: Error }) {
  const signingOut = useMutation({ mutationFn: signOut });
  return (
    <form className="stack" onSubmit={submitHandler((field) => location.assign(pathToProfile(field('profile'))))}>
      <h1>Choose a profile</h1>
      {basename ? (
        <ErrorMessage error={error} />
      ) : (
        <p className="muted">This key serves several profiles. Enter the one to open.</p>
      )}
      <Field label="Profile" name="profile" required />
      <Button type="submit" tone="primary">
        Open
      </Button>
      <Button busy={signingOut.isPending} onClick={() => signingOut.mutate()}>
        Sign out
      </Button>
      <ErrorMessage error={signingOut.error} />
    </form>
  );
}
