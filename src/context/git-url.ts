import { existsSync } from 'node:fs';
import { DocketError } from '../base/index.ts';

export interface GitUrl {
  /** The URL without credentials and without the ref. Only this form is stored or shown. */
  address: string;
  protocol: string;
  /** The branch, tag or commit after `#`, or else HEAD. */
  ref: string;
  /** The URL with its credentials, if it was given with any. */
  withCredentials?: string;
}

const PROTOCOLS = ['https', 'http', 'ssh', 'file'];
const WITH_SCHEME = /^[a-z][a-z0-9+.-]+:(?:\/\/|:)/i;
const SCP_LIKE = /^(?:[^/\\@\s]+@[^/\\:\s]+|[\w-]+(?:\.[\w-]+)+):/;
/** Matches `user@host:path` unless a part starts with a hyphen, which ssh could take for an option. */
const SAFE_SCP_LIKE = /^(?:\w[\w.-]*@)?\w[\w.-]*:[\w~/.][^\s\p{Cc}@]*$/u;

/** Checks whether a project is given as a git URL and not as a folder. An existing folder wins, whatever its name. */
export const isGitUrl = (project: string): boolean =>
  (WITH_SCHEME.test(project) || SCP_LIKE.test(project)) && !existsSync(project);

// The message never quotes the URL, which may hold a password.
const invalid = (cause: string) =>
  new DocketError('invalid_input', `The project's git URL ${cause}`, {
    hint: 'Use https://host/owner/name, ssh://git@host/owner/name, git@host:owner/name or file:///path, and add #BRANCH if you need one.',
  });

export function parseGitUrl(given: string): GitUrl {
  const [location = '', ref = 'HEAD', ...more] = given.split('#');
  if (more.length > 0 || !/^\w[\w./+@-]*$/.test(ref)) throw invalid('has no valid branch, tag or commit after its #');
  if (!WITH_SCHEME.test(location)) {
    if (!SAFE_SCP_LIKE.test(location)) throw invalid('is malformed');
    return { address: location, protocol: 'ssh', ref };
  }
  const protocol = location.slice(0, location.indexOf(':')).toLowerCase();
  if (!PROTOCOLS.includes(protocol) || !location.startsWith('://', protocol.length)) {
    throw invalid(`uses the transport "${protocol}", which is not allowed`);
  }
  if (!URL.canParse(location) || /\p{Cc}/u.test(location)) throw invalid('is malformed');
  const url = new URL(location);
  if (url.search) throw invalid('has a query, which git does not take');
  url.pathname = url.pathname.replace(/(?<=[^/])\/+$/, '');
  if (protocol === 'ssh') {
    if (!/^[\w[]/.test(url.hostname) || !/^(\w[\w.-]*)?$/.test(url.username)) throw invalid('is malformed');
    // The password is dropped, because ssh takes none from a URL. The user name stays, as part of the address.
    url.password = '';
    return { address: url.href, protocol, ref };
  }
  const withCredentials = url.username || url.password ? url.href : undefined;
  url.username = '';
  url.password = '';
  return { address: url.href, protocol, ref, withCredentials };
}
