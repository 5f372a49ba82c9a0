import { execFile } from 'node:child_process';

// Set inside git hooks, where they would point every call at that hook's repository.
const REDIRECTING = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX'];

/** Runs git in `folder`, with no shell and without the helpers that a repository's config could name. */
export function git(folder: string, args: readonly string[], input = ''): Promise<Buffer> {
  const inherited = Object.entries(process.env).filter(([name]) => !REDIRECTING.includes(name));
  const env = { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1' };
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      ['-c', 'core.fsmonitor=false', ...args],
      { cwd: folder, env, encoding: 'buffer', maxBuffer: 1024 ** 3, windowsHide: true },
      (error, stdout, stderr) =>
        error ? reject(new Error(stderr.toString().trim() || error.message)) : resolve(stdout),
    );
    // If git ends before it has read everything, its exit code says why.
    child.stdin?.on('error', () => {}).end(input);
  });
}

export const splitAtNul = (output: Buffer): string[] => output.toString().split('\0').slice(0, -1);
