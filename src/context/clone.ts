import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import {
  type Caller,
  type Config,
  DocketError,
  gitEnvironment,
  makePrivateFolder,
  messageOf,
  proxyFor,
  sha256,
  systemCodeOf,
} from '../base/index.ts';
import { type GitUrl, parseGitUrl } from './git-url.ts';

/** A repository, and the configured proxy if that applies to it. */
interface Remote extends GitUrl {
  proxy: URL | undefined;
}

const TIME_LIMIT_MINUTES = 10;
const FETCHED = 'refs/docket/fetched';
const MISSING_REF = /couldn't find remote ref|not our ref|unadvertised object/i;

// These variables are removed from git's environment, because a trace would write the URL with its credentials.
const TRACING = /^GIT_(TRACE|CURL_VERBOSE)/;

// The git settings for a clone. Symbolic links are checked out as plain files, so that a stranger's repository cannot
// point at a file on this machine.
const SETTINGS = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'core.symlinks=false',
  'core.autocrlf=false',
  'submodule.recurse=false',
  'fetch.bundleURI=',
  'gc.autoDetach=false',
  'http.lowSpeedLimit=1',
  'http.lowSpeedTime=60',
].flatMap((setting) => ['-c', setting]);

/** Refuses a git URL from anyone but the local owner, because cloning opens a network connection. */
export function assertMayClone({ role, key, surface }: Caller): void {
  if (role === 'owner' && !key && surface !== 'mcp' && surface !== 'http') return;
  throw new DocketError('forbidden', 'Only the owner, at the command line or in the library, can name a git URL', {
    hint: 'Ask the owner to clone the repository, and name its folder.',
  });
}

/** Makes or refreshes a shallow clone in the cache. Returns its folder, and a note for the receipt. */
export async function cloneProject(
  given: string,
  cache: string,
  config: Config,
): Promise<{ folder: string; note: string }> {
  const parsed = parseGitUrl(given);
  const { address, ref, protocol } = parsed;
  const url = { ...parsed, proxy: protocol.startsWith('http') ? proxyFor(config, address) : undefined };
  const name = /(\w[\w.-]{0,60}?)(?:\.git)?$/.exec(address)?.[1] ?? 'repository';
  const folder = join(cache, 'clones', `${name}-${sha256(`${address}#${ref}`).slice(0, 16)}`);
  try {
    const failure = existsSync(join(folder, '.git')) ? await refresh(folder, url) : await create(folder, url);
    const commit = (await git(folder, url, ['rev-parse', 'HEAD'])).slice(0, 12);
    const note = failure
      ? `${address} could not be fetched, so the cached copy at commit ${commit} was used: ${failure}`
      : `The project is a shallow clone of ${address} at commit ${commit}.`;
    return { folder, note };
  } catch (cause) {
    if (cause instanceof DocketError) throw cause;
    throw new DocketError('storage_error', `The clone of ${address} failed: ${messageOf(cause)}`, {
      hint: `The folder ${folder} is safe to delete.`,
    });
  }
}

/** Clones into a temporary folder and then renames it, so that a half-made clone is never used. */
async function create(folder: string, url: Remote): Promise<undefined> {
  makePrivateFolder(dirname(folder));
  const staged = mkdtempSync(`${folder}.new-`);
  try {
    await git(staged, url, ['init', '--quiet', '--template=']);
    const failure = await refresh(staged, url);
    if (failure && url.ref !== 'HEAD' && MISSING_REF.test(failure)) {
      throw new DocketError('not_found', `${url.address} has no branch, tag or commit "${url.ref}"`, {
        hint: 'Check the name after the #, or leave it out for the default branch. A commit needs its full hash.',
      });
    }
    if (failure) {
      throw new DocketError('not_found', `Cannot clone ${url.address}: ${failure}`, {
        hint: 'Check the URL. Docket never prompts, so a private repository needs an ssh key or a git credential helper.',
      });
    }
    renameSync(staged, folder);
  } catch (error) {
    // The error is ignored if another process has made the same clone in the meantime.
    if (!existsSync(join(folder, '.git'))) throw error;
  } finally {
    rmSync(staged, { recursive: true, force: true });
  }
}

/** Fetches the ref and checks it out. If the fetch fails, returns git's message and leaves the files as they were. */
async function refresh(folder: string, url: Remote): Promise<string | undefined> {
  const options = ['--quiet', '--depth=1', '--no-tags', '--no-recurse-submodules'];
  try {
    await git(folder, url, ['fetch', ...options, '--', url.address, `+${url.ref}:${FETCHED}`]);
  } catch (error) {
    return messageOf(error);
  }
  // The checkout is skipped if nothing changed, because it takes a lock and other processes may be reading.
  const [head, fetched] = (await git(folder, url, ['rev-parse', 'HEAD', `${FETCHED}^{}`]).catch(() => '')).split('\n');
  if (head !== fetched) await git(folder, url, ['checkout', '--quiet', '--force', '--detach', FETCHED]);
  return undefined;
}

function git(folder: string, url: Remote, args: readonly string[]): Promise<string> {
  const options = { cwd: folder, env: environmentFor(url), timeout: TIME_LIMIT_MINUTES * 60_000, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile('git', [...SETTINGS, ...args], options, (error, stdout, stderr) => {
      if (!error) resolve(stdout.trim());
      else if (systemCodeOf(error) === 'ENOENT')
        reject(new DocketError('not_found', 'A git URL needs git on the PATH'));
      else if (error.killed) reject(new Error(`git did not finish in ${TIME_LIMIT_MINUTES} minutes`));
      else reject(new Error(withoutCredentials(stderr, url).trim().replace(/\s+/g, ' ') || 'git gave no reason'));
    }).stdin?.end();
  });
}

function environmentFor({ protocol, address, withCredentials, proxy }: Remote): NodeJS.ProcessEnv {
  const inherited = gitEnvironment().filter(([name]) => !TRACING.test(name) && !(proxy && /^no_proxy$/i.test(name)));
  const env: NodeJS.ProcessEnv = {
    ...(!process.env.GIT_SSH && { GIT_SSH_COMMAND: 'ssh -o BatchMode=yes -o ConnectTimeout=30' }),
    ...Object.fromEntries(inherited),
    // https and ssh are allowed too, because a redirect or the user's own `insteadOf` setting may lead to them.
    GIT_ALLOW_PROTOCOL: `${protocol}:https:ssh`,
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    GCM_INTERACTIVE: 'never',
    GIT_LFS_SKIP_SMUDGE: '1',
    // Git's messages must be in English, because only their words tell a missing ref from a refused connection.
    LC_ALL: 'C',
  };
  // Credentials are passed in the environment, which keeps them out of the clone's config. Credential helpers are
  // turned off, because one would store them.
  const settings = {
    ...(withCredentials && { [`url.${withCredentials}.insteadOf`]: address, 'credential.helper': '' }),
    ...(proxy && { 'http.proxy': withPort(proxy) }),
  };
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of Object.entries(settings)) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...env, GIT_CONFIG_COUNT: String(count) };
}

/** Adds `:80` to an http proxy's URL that names no port, because git would assume port 1080. */
const withPort = ({ href, port, protocol }: URL): string =>
  port || protocol === 'https:' ? href : href.replace(/\/$/, ':80');

function withoutCredentials(message: string, { withCredentials }: GitUrl): string {
  const bare = message.replace(/(?<=https?:\/\/)[^\s/]*@/g, '');
  if (!withCredentials) return bare;
  // The user name is masked if there is no password, because a token is often given as the user name.
  const { username, password } = new URL(withCredentials);
  return bare.replaceAll(password || username, '***');
}
