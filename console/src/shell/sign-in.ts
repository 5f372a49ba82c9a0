import { refreshSignIn } from '../api/queries.ts';
import { request } from '../api/request.ts';
import { clearTabState } from '../ui/tab-state.ts';

/** All tabs share the sign-in cookie, so a tab notifies the others when it signs in or out. */
const tabs = new BroadcastChannel('sign-in');
tabs.onmessage = refreshSignIn;

export async function signIn(key: string): Promise<void> {
  await request('POST', '/sign-in', { body: { key } });
  tabs.postMessage('in');
}

/** Reloads the console and discards the previous user's drafts. */
export function startOver(): void {
  clearTabState();
  location.assign('/');
}

export async function signOut(): Promise<void> {
  await request('DELETE', '/sign-in');
  tabs.postMessage('out');
  startOver();
}

/**
 * Signs in with the key of a one-time link, after removing the key from the URL and the history. Returns the error if
 * that fails.
 */
export async function signInByLink(): Promise<Error | null> {
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  if (!key) return null;
  history.replaceState(null, '', location.pathname + location.search);
  return signIn(key).then(
    () => null,
    (error: Error) => error,
  );
}
