import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { basename, homeOf, keepToProfile } from '../api/profile.ts';
import { askWhoIsSignedIn, refresh, useGet } from '../api/queries.ts';
import { hasCode, isPassing, ME } from '../api/request.ts';
import type { Me } from '../api/types.ts';
import { Button, Field, submitted } from '../ui/forms.tsx';
import { marked } from '../ui/marks.tsx';
import { Problem } from '../ui/states.tsx';
import { MeContext } from './me.ts';
import { signIn, signOut, startOver } from './sign-in.ts';

const nameOf = ({ profile, role }: Me): string => `${profile} (${role})`;

/**
 * Renders the console only while the tab's original profile and role are signed in. Otherwise it shows a sign-in form,
 * and the tab's drafts are kept until that user returns.
 */
export function Gate({ linkError, children }: { linkError: Error | null; children: ReactNode }) {
  const { data, error, refetch } = useGet<Me>(ME);
  const me = error && !isPassing(error) ? undefined : data;
  const [first, setFirst] = useState<Me>();
  if (me && !first) {
    keepToProfile(me.profile);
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
        <Replaced was={first} now={me} />
      ) : error && !isPassing(error) ? (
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

function KeyForm() {
  const attempt = useMutation({ mutationFn: signIn, onSuccess: () => askWhoIsSignedIn().then(refresh) });
  return (
    <form className="stack" onSubmit={submitted((field) => attempt.mutate(field('key')))}>
      <Field label="Key" name="key" type="password" autoComplete="current-password" required />
      <Problem error={attempt.error} />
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
        The sign-in has ended. Sign in as {marked(nameOf(ended))} again to continue where you were.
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

const Replaced = ({ was, now }: { was: Me; now: Me | undefined }) => (
  <>
    <h1>The sign-in has changed</h1>
    <p className="callout warning" role="alert">
      This tab showed {marked(nameOf(was))}, and this browser is now signed in{' '}
      {now ? <>as {marked(nameOf(now))}</> : 'with another key'}. To keep your drafts, sign in as before.
    </p>
    <KeyForm />
    <Button onClick={startOver}>Continue with the new sign-in</Button>
  </>
);

function NameProfile({ error }: { error: Error }) {
  const leaving = useMutation({ mutationFn: signOut });
  return (
    <form className="stack" onSubmit={submitted((field) => location.assign(homeOf(field('profile'))))}>
      <h1>Choose a profile</h1>
      {basename ? <Problem error={error} /> : <p className="muted">This key serves several profiles. Enter the one to open.</p>}
      <Field label="Profile" name="profile" required />
      <Button type="submit" tone="primary">
        Open
      </Button>
      <Button busy={leaving.isPending} onClick={() => leaving.mutate()}>
        Sign out
      </Button>
      <Problem error={leaving.error} />
    </form>
  );
}
