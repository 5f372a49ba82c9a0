import { gitEnvironment } from '../../base/index.ts';

// These variables keep git off the network. A partial clone fetches missing objects on demand, and older versions of
// git do not know GIT_NO_LAZY_FETCH. GIT_ALLOW_PROTOCOL overrides all config, and a list with no real protocol forbids
// every transport.
const OFFLINE = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

// Turns off core.fsmonitor, which would run a program that the repository's config names, and fetch.bundleURI, which
// would download without using a transport.
const SETTINGS = ['-c', 'core.fsmonitor=false', '-c', 'fetch.bundleURI='];

/** Runs git in `folder`, with no shell and no network. Rejects with git's own message if it fails. */
export function git(folder: string, args: readonly string[], input = ''): Promise<Buffer> {
  // child_process is loaded lazily, because that takes milliseconds and most hooks never run git.
  const { execFile } = process.getBuiltinModule('node:child_process');
  // GIT_FLUSH=0 stops git from flushing the pipe after every commit.
  const env = { ...Object.fromEntries(gitEnvironment()), ...OFFLINE, GIT_OPTIONAL_LOCKS: '0', GIT_FLUSH: '0' };
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      [...SETTINGS, ...args],
      { cwd: folder, env, encoding: 'buffer', maxBuffer: 1024 ** 3, windowsHide: true },
      (error, stdout, stderr) =>
        error ? reject(new Error(stderr.toString().trim() || error.message)) : resolve(stdout),
    );
    // A write error is ignored. If git exits before it has read all input, its exit code reports why.
    child.stdin?.on('error', () => {}).end(input);
  });
}

export const splitAtNul = (output: Buffer): string[] => output.toString().split('\0').slice(0, -1);
