import { existsSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { DocketError } from '../../base/index.ts';

/** Where Bash may be, best first. The system's comes before any that a project could have put on the search path. */
export function placesOfBash(searchPath: string, platform: NodeJS.Platform): string[] {
  const { delimiter, isAbsolute, join } = platform === 'win32' ? win32 : posix;
  const folders = searchPath.split(delimiter).filter((folder) => isAbsolute(folder) && !/node_modules/.test(folder));
  if (platform !== 'win32') return ['/bin', '/usr/bin', ...folders].map((folder) => join(folder, 'bash'));
  // Git for Windows has only its cmd folder on the path. The bash.exe that is on it starts WSL, with other files.
  return folders.flatMap((folder) => /^.*\\Git(?=\\|$)/i.exec(folder) ?? []).map((git) => join(git, 'bin', 'bash.exe'));
}

/** The guard reads a command as Bash would. Another shell could do what it did not see: cmd.exe knows no single quotes. */
export function findBash(places = placesOfBash(process.env.PATH ?? '', process.platform)): string {
  const bash = places.find((place) => existsSync(place));
  if (bash) return bash;
  throw new DocketError('not_found', 'Commands run in Bash, which was not found', {
    hint: 'Install Bash, or on Windows Git for Windows, and put it on PATH.',
  });
}
