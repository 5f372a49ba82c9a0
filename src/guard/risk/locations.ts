import { posix } from 'node:path';
import { isForbiddenPath } from '../../redact/index.ts';
import type { RatingContext } from './analysis.ts';
import { isKnown, listOf, replaceMarks, setOf, UNKNOWN } from './values.ts';
import { hasWildcard, patternMatches } from './wildcards.ts';

/** The kind of location that a path points to, which decides how risky an access to it is. */
export type PathLocation =
  | 'stream'
  | 'socket'
  | 'disk'
  /** The whole of the root folder, a system folder or a home folder. */
  | 'vital'
  | 'system'
  | 'above-project'
  | 'project-root'
  | 'project'
  | 'temporary'
  | 'outside'
  | 'unknown';

const UNNAMED_PROJECT = '/(above)/(project)';
const UNKNOWN_FOLDER = `/${UNKNOWN}`;
const STREAM = /^\/dev\/(null|zero|u?random|std(in|out|err)|tty|fd\/[^/]+)$/;
const DISK = /^\/dev\/([shv]d|xvd|nvme|mmcblk|r?disk|mapper|md|dm-|loop|k?mem|port|root|[^/]*[*?\uE000-\uE00F])/;
const TEMPORARY = /^(\/private)?\/(tmp|var\/tmp|var\/folders|dev\/shm)\//;
const SYSTEM_FOLDERS = setOf(`
  bin boot dev etc lib lib32 lib64 opt proc run sbin snap srv sys usr var system library applications private windows
`);
const HOME_FOLDERS = /^\/(root|(home|users|mnt|media|volumes)(\/[^/]+)?)$/;
const USUAL_SECRETS = listOf(`
  .env .env.local .env.production .npmrc .netrc .pgpass .git-credentials .ssh .aws .gnupg id_rsa id_ed25519 shadow
`);

const slashed = (path: string): string => path.replace(/^[a-z]:[\\/].*/is, (all) => `/${all.replaceAll('\\', '/')}`);

export const projectOf = ({ project }: RatingContext): string =>
  posix.resolve('/', slashed(project ?? UNNAMED_PROJECT));

const homeOf = ({ home }: RatingContext): string => posix.resolve('/', slashed(home));

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);

/** Resolves a path as text. Symbolic links are not followed. */
export function resolvePath(path: string, folder: string, context: RatingContext): string {
  if (!isKnown(path.slice(0, 1))) return posix.resolve(UNKNOWN_FOLDER, `./${path}`);
  const expanded = slashed(path.replace(/^file:\/\//, '')).replace(/^~[^/]*/, (tilde) => {
    if (tilde === '~') return homeOf(context);
    return tilde === '~+' ? folder : `/home/${tilde.slice(1)}`;
  });
  return posix.resolve(folder, expanded.replace(/^\/proc\/[^/]+\/root(\/|$)/, '/'));
}

export function locationOf(absolute: string, context: RatingContext): PathLocation {
  if (isWithin(absolute, UNKNOWN_FOLDER)) return 'unknown';
  if (STREAM.test(absolute)) return 'stream';
  if (/^\/dev\/(tcp|udp)\//.test(absolute)) return 'socket';
  if (DISK.test(absolute)) return 'disk';

  const path = withoutCatchAll(absolute);
  const project = projectOf(context);
  const home = homeOf(context);
  if (isWithin(home, path)) return 'vital';
  if (path === project) return 'project-root';
  if (project !== '/' && isWithin(path, project)) return 'project';

  const [top = '', ...below] = path
    .toLowerCase()
    .replace(/^\/([a-z]:\/?)?/, '')
    .split('/');
  const isSystem = top === '' || SYSTEM_FOLDERS.has(top) || hasWildcard(top);
  if ((isSystem && below.length === 0) || HOME_FOLDERS.test(path.toLowerCase())) return 'vital';
  if (isWithin(project, path)) return 'above-project';
  if (isWithin(path, home)) return 'outside';
  if (TEMPORARY.test(`${path}/`)) return 'temporary';
  return isSystem ? 'system' : 'outside';
}

/** Removes trailing catch-all wildcards, because `folder/*` is as risky as the folder itself. */
function withoutCatchAll(path: string): string {
  const segments = path.split('/');
  while (/^(\.?\*+|\*\.\*|\.\[[!^]\.\]\*|\.?\?+\*)$/.test(segments.at(-1) ?? '')) segments.pop();
  return segments.join('/') || '/';
}

/**
 * Returns the path and the well-known secret files that its wildcards could target. A segment that starts with `*`
 * targets none, unless it contains `env`.
 */
function candidatePathsOf(absolute: string): string[] {
  const path = replaceMarks(absolute, '_');
  if (!hasWildcard(path)) return [path];
  const aimed = path.split('/').map((segment) => {
    const isAimed = hasWildcard(segment) && (!segment.startsWith('*') || /env/.test(segment));
    return (isAimed && USUAL_SECRETS.find((name) => patternMatches(segment, name))) || segment;
  });
  return [path, path.replaceAll('*', ''), aimed.join('/')];
}

export function isForbidden(absolute: string, context: RatingContext): boolean {
  // Removes the slash before a drive letter, because the caller's rules expect a Windows path to start with its drive.
  const native = (path: string) => path.replace(/^\/(?=[a-z]:\/)/i, '');
  return candidatePathsOf(absolute).some((path) => isForbiddenPath(path) || context.isForbidden(native(path)));
}
