import { askWhoIsSignedIn } from '../api/queries.ts';
import { request } from '../api/request.ts';
import { forgetKept } from '../ui/kept.ts';

/** Tabs share the cookie, so each tells the others when it has changed. */
const tabs = new BroadcastChannel('sign-in');
tabs.onmessage = askWhoIsSignedIn;

export async function signIn(key: string): Promise<void> {
  await request('POST', '/sign-in', { body: { key } });
  tabs.postMessage('in');
}

/** Loads the console anew, without the drafts of whoever was signed in. */
export function startOver(): void {
  forgetKept();
  location.assign('/');
}

export async function signOut(): Promise<void> {
  await request('DELETE', '/sign-in');
  tabs.postMessage('out');
  startOver();
}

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
