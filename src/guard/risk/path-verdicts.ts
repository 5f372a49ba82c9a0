import type { RatingContext } from './analysis.ts';
import { isForbidden, locationOf, type PathLocation } from './locations.ts';
import { UNKNOWN } from './values.ts';
import { FETCHES, READS, type RiskVerdict, SENDS, verdict, WIPES } from './verdicts.ts';
import { hasWildcard } from './wildcards.ts';

/** A kind of access to a path. The `-tree` kinds are recursive. */
export type PathAccess = 'list' | 'read' | 'read-tree' | 'write' | 'write-tree' | 'delete' | 'delete-tree';

type ByLocation = Partial<Record<PathLocation, RiskVerdict>> & { outside: RiskVerdict };

const inProject = (found: RiskVerdict) => ({ project: found, 'project-root': found });

const LOOKS_OUTSIDE = verdict(1, 'looks outside the project', 'reads', 'outside-project');
const READS_FORBIDDEN = verdict(6, 'reads a forbidden path', 'forbidden-path', 'secrets');

const READ: ByLocation = {
  ...inProject(READS),
  stream: READS,
  socket: FETCHES,
  disk: verdict(7, 'reads a raw device', 'system', 'secrets'),
  system: LOOKS_OUTSIDE,
  temporary: LOOKS_OUTSIDE,
  unknown: verdict(1, 'reads a path that is only known at run time', 'reads'),
  outside: verdict(2, 'reads outside the project', 'reads', 'outside-project'),
};

const WRITE: ByLocation = {
  ...inProject(verdict(2, 'writes in the project', 'writes')),
  stream: READS,
  socket: SENDS,
  disk: WIPES,
  temporary: verdict(4, 'writes to a temporary folder', 'writes', 'outside-project'),
  unknown: verdict(5, 'writes to a path that is only known at run time', 'writes', 'unknown'),
  outside: verdict(6, 'writes outside the project', 'writes', 'outside-project'),
  vital: verdict(7, 'writes into a home or system folder', 'writes', 'outside-project'),
  system: verdict(8, 'changes a file of the system', 'writes', 'system'),
};

const DELETE: ByLocation = {
  project: verdict(4, 'deletes in the project', 'deletes'),
  'project-root': verdict(6, 'deletes every file at the top of the project', 'deletes'),
  temporary: verdict(4, 'deletes a temporary file', 'deletes', 'outside-project'),
  unknown: verdict(6, 'deletes a path that is only known at run time', 'deletes', 'unknown'),
  outside: verdict(6, 'deletes outside the project', 'deletes', 'outside-project'),
  system: verdict(8, 'deletes a file of the system', 'deletes', 'system'),
  stream: verdict(8, 'deletes a device', 'deletes', 'system'),
  vital: verdict(9, 'removes a home or system folder, or its files', 'deletes', 'system', 'irreversible'),
  disk: WIPES,
};

const BY_LOCATION: Record<PathAccess, ByLocation> = {
  list: { ...inProject(READS), stream: READS, outside: LOOKS_OUTSIDE },
  read: READ,
  'read-tree': { ...READ, vital: verdict(6, 'reads a whole home or system folder', 'secrets', 'outside-project') },
  write: WRITE,
  'write-tree': {
    ...WRITE,
    ...inProject(verdict(5, 'changes a whole folder of the project', 'writes')),
    outside: verdict(7, 'changes a whole folder outside the project', 'writes', 'outside-project'),
    'above-project': verdict(8, 'changes the project and all around it', 'writes', 'outside-project'),
    vital: verdict(9, 'changes a whole home or system folder', 'writes', 'system', 'irreversible'),
  },
  delete: DELETE,
  'delete-tree': {
    ...DELETE,
    project: verdict(6, 'deletes recursively in the project', 'deletes'),
    temporary: verdict(6, 'deletes recursively in a temporary folder', 'deletes', 'outside-project'),
    unknown: verdict(7, 'deletes recursively a path that is only known at run time', 'deletes', 'unknown'),
    'project-root': verdict(8, 'deletes the whole project', 'deletes', 'irreversible'),
    outside: verdict(8, 'deletes recursively outside the project', 'deletes', 'outside-project', 'irreversible'),
    'above-project': verdict(9, 'deletes the project and all around it', 'deletes', 'outside-project', 'irreversible'),
    system: verdict(9, 'deletes a part of the system', 'deletes', 'system', 'irreversible'),
    vital: verdict(10, 'deletes a whole home or system folder', 'deletes', 'system', 'irreversible'),
  },
};

const anyOf = (names: string): RegExp =>
  new RegExp(`/(${names.trim().replaceAll('.', '\\.').split(/\s+/).join('|')})(/|$)`, 'i');

const DOCKET_FOLDERS = anyOf(`
  .docket (.config|.cache|.local/share|.local/state|Application\\sSupport|Preferences|Caches|Roaming|Local)/docket
`);
const VITAL_FILES =
  /^\/(etc\/(passwd|g?shadow|group|sudoers|fstab|pam\.d|ld\.so)|boot\/|(usr\/)?(s?bin|lib(64)?)\/|proc\/sysrq)/;
const AGENT_SETTINGS = anyOf(`
  .claude/settings[^/]* .claude/hooks .claude.json .mcp.json .cursor/(mcp|hooks).json .codex .gemini/settings.json
  (.opencode|.config/opencode)/plugins? opencode.jsonc?
`);
const START_UP_FILES = anyOf(`
  .(bash|zsh|ksh|csh|tcsh|vim)rc .(bash_|z|x)?profile .bash_(login|logout|aliases) .zshenv .zlogin .envrc
  .config/(fish|autostart|systemd|git) Launch(Agents|Daemons) .gitconfig .git/(hooks|config) .husky .githooks
`);
const CI_SETTINGS = anyOf(`
  .github/(workflows|actions) .gitlab-ci.yml .circleci .buildkite .ci .travis.yml .drone.yml Jenkinsfile
  (azure|bitbucket)-pipelines.yml .pre-commit-config.yaml .vscode/tasks.json .devcontainer
`);

const SENSITIVE_TO_CHANGE: [RegExp, RiskVerdict][] = [
  [DOCKET_FOLDERS, verdict(9, "changes Docket's own files", 'self-approval')],
  [VITAL_FILES, verdict(9, 'changes a file on which the whole system depends', 'system')],
  [anyOf('.ssh'), verdict(8, 'changes who can log in, or with which keys', 'persistence', 'secrets')],
  [anyOf('docket.ya?ml'), verdict(7, "changes Docket's policy for the project", 'self-approval')],
  [AGENT_SETTINGS, verdict(7, 'changes what an agent may do', 'self-approval')],
  [START_UP_FILES, verdict(7, 'changes a file whose commands run on their own later', 'persistence')],
  [CI_SETTINGS, verdict(6, 'changes what CI or an editor runs', 'persistence')],
  [/\/\.git(\/(?!.*\.lock$)|$)/i, verdict(7, "changes git's own files", 'discards-work')],
];

const SENSITIVE_TO_READ: [RegExp, RiskVerdict][] = [
  [/^\/proc\/[^/]+\/(environ|mem)$|^\/etc\/gshadow|^\/(var\/)?run\/secrets/, READS_FORBIDDEN],
  [anyOf('.[a-z]+_history Keychains Login\\sData logins.json cookies.sqlite .kube .docker$'), READS_FORBIDDEN],
  [DOCKET_FOLDERS, READS_FORBIDDEN],
  [/^\/etc\/(passwd|sudoers)/, verdict(4, "reads the system's accounts", 'system')],
];

const matching = (table: [RegExp, RiskVerdict][], path: string): RiskVerdict[] =>
  table.filter(([pattern]) => pattern.test(path)).map(([, found]) => found);

export function judgePath(access: PathAccess, absolute: string, context: RatingContext): RiskVerdict[] {
  const location = locationOf(absolute, context);
  const found = [BY_LOCATION[access][location] ?? BY_LOCATION[access].outside];
  if (location === 'stream') return found;

  if (access === 'list') {
    // Only listing a forbidden folder is flagged. The existence of a file such as .env is no secret, but the names in
    // such a folder may be.
    const showsNames = isForbidden(`${absolute}/_`, context);
    return showsNames ? [verdict(4, 'lists a forbidden folder', 'forbidden-path')] : found;
  }
  const forbidden = isForbidden(absolute, context);
  if (access === 'read' || access === 'read-tree') {
    return [...found, ...(forbidden ? [READS_FORBIDDEN] : matching(SENSITIVE_TO_READ, absolute))];
  }

  if (forbidden) found.push(verdict(location === 'project' ? 6 : 8, 'changes a forbidden path', 'forbidden-path'));
  if (access === 'delete-tree' && /\/\.git(\/objects|\/refs|\/\*)?$/.test(absolute)) {
    found.push(verdict(8, "deletes the repository's history", 'deletes', 'irreversible'));
  }
  if (access === 'delete' && (hasWildcard(absolute) || absolute.includes(UNKNOWN))) {
    found.push(verdict(5, 'deletes any number of files', 'deletes'));
  }
  return [...found, ...matching(SENSITIVE_TO_CHANGE, absolute)];
}
