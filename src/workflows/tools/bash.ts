import { existsSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { DocketError } from '../../base/index.ts';

/**
 * Lists the paths where Bash may be, in order of preference. System folders come before any that a project could have
 * added to PATH.
 */
export function bashCandidates(searchPath: string, platform: NodeJS.Platform): string[] {
  const { delimiter, isAbsolute, join } = platform === 'win32' ? win32 : posix;
  const folders = searchPath.split(delimiter).filter((folder) => isAbsolute(folder) && !/node_modules/.test(folder));
  if (platform !== 'win32') return ['/bin', '/usr/bin', ...folders].map((folder) => join(folder, 'bash'));
  // On Windows, Bash is found through Git's folder, because Git for Windows puts only its cmd folder on PATH. The
  // bash.exe on PATH starts WSL, which has a different file system.
  return folders.flatMap((folder) => /^.*\\Git(?=\\|$)/i.exec(folder) ?? []).map((git) => join(git, 'bin', 'bash.exe'));
}

/**
 * Finds Bash. There is no fallback, because the guard parses commands as Bash does, and another shell could run
 * something else. For example, cmd.exe does not treat single quotes as quotes.
 */
export function findBash(places = bashCandidates(process.env.PATH ?? '', process.platform)): string {
  const bash = places.find((place) => existsSync(place));
  if (bash) return bash;
  throw new DocketError('not_found', 'Commands run in Bash, which was not found', {
    hint: 'Install Bash, or on Windows Git for Windows, and put it on PATH.',
  });
}
