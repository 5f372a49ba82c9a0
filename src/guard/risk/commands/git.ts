import { projectOf } from '../places.ts';
import { isKnown } from '../values.ts';
import * as V from '../verdicts.ts';
import { hasWildcard } from '../wildcards.ts';
import { type Arguments, type Call, group, type Rule, type Table } from './rule.ts';

const DISCARDS_ALL = { ...V.DISCARDS, score: 7 };
const OVERWRITES_REMOTE = { ...V.DESTROYS_REMOTE, does: 'overwrites or deletes history on a server' };
const ERASES_HISTORY = { ...V.DESTROYS, does: 'erases history beyond recovery' };
const RESETS_BRANCH = { ...V.DISCARDS, does: 'resets the branch if it exists, which can lose its commits' };
const MAY_DISCARD = V.verdict(4, 'discards unsaved work if this is a path', 'unknown');
const SKIPS_CHECKS = V.verdict(4, "skips the repository's checks", 'writes');

const RUNS_ITS_VALUE =
  /^(alias|pager|filter|credential|include)|\.(\w*(pager|editor|command|cmd|program|path|pack)|fsmonitor|askpass|external|textconv|driver|helper)$/i;
const HARMLESS_SETTING =
  /^(color|user|advice|log|status|init|commit|pull|push|diff|merge|rebase|safe|core\.(quotepath|autocrlf|abbrev))\b/i;

function applySetting(call: Call, [name = '', value = '']: (string | undefined)[]): void {
  if (RUNS_ITS_VALUE.test(name)) {
    if (/pager/i.test(name) && /^(cat|less|false|)$/.test(value)) return;
    call.note(V.COMPUTED);
    call.runScript(/^alias/i.test(name) && !value.startsWith('!') ? `git ${value}` : value.replace(/^!/, ''));
  } else if (!HARMLESS_SETTING.test(name)) call.note(V.verdict(4, 'changes how git behaves', 'unknown'));
}

function config(call: Call, args: Arguments): void {
  const [name = '', value] = args.operands.filter((word, at) => at > 0 || !/^(set|get|list)$/.test(word));
  if (value === undefined && !args.has('--unset --unset-all --remove-section -e --edit')) return;
  call.note(args.has('--global --system -f --file') ? V.CONFIGURES : { ...V.CHANGES, score: 3 });
  if (RUNS_ITS_VALUE.test(name)) call.note(V.PERSISTS);
  applySetting(call, [name, value]);
}

/** The rule for subcommands that print content. `git show HEAD:.env` reads the file just as `cat` does. */
const showsContent: Rule = {
  valued: '-n -S -G --grep --author --since --until --format',
  options: { '--output': 'write', '--ext-diff': V.RUNS },
  operands(call, { operands }) {
    for (const operand of operands) if (!/^:[!^(]/.test(operand)) call.mention(operand.slice(operand.indexOf(':') + 1));
  },
};

const LIKE_PATH = /^\.|\/$|\.[a-z]{1,5}$/i;
const LIKE_REVISION =
  /^(-|main|master|dev(elop)?|trunk|HEAD.*|v?\d.*|[\da-f]{7,40}|(origin|feat(ure)?|fix|release)\/.*)$/;

/**
 * Rates `git checkout`, which overwrites files if it is given a path. Only the repository can distinguish a path from a
 * branch.
 */
function checkout(call: Call, args: Arguments): void {
  const [name, ...paths] = args.operands;
  const [{ folder }, { repository }] = [call.scope, call.surroundings];
  if (name === undefined || args.has('-b -B -t --orphan --detach --track')) return;
  if (paths.length > 0 || args.words.includes('--') || hasWildcard(name)) call.note(V.DISCARDS);
  else if (repository && isKnown(name + folder))
    call.note(V.DISCARDS, name, () => repository.isPathToGit(name, folder));
  else if (LIKE_PATH.test(name)) call.note(V.DISCARDS);
  else if (!LIKE_REVISION.test(name)) call.note(MAY_DISCARD, name);
}

const fetching: Rule = {
  is: V.FETCHES,
  valued: '-b --branch --depth',
  options: { '--upload-pack --exec': 'script', '-c --config --template': V.COMPUTED },
  ifWord: [/^ext::/, { ...V.COMPUTED, score: 8 }],
};

const SUBCOMMANDS: Table = {
  'status rev-list ls-files ls-tree describe shortlog name-rev merge-base for-each-ref show-ref show-branch': V.READS,
  'count-objects check-ignore check-attr cherry fsck verify-commit verify-tag var merge-tree': V.READS,
  'log show diff blame annotate cat-file whatchanged range-diff diff-tree diff-index diff-files': showsContent,
  'rev-parse': { operands: (call, args) => args.has('--show-toplevel') && call.print(projectOf(call.surroundings)) },
  grep: {
    valued: '-e -A -B -C',
    options: { '-O --open-files-in-pager': V.COMPUTED },
    operands(call, args) {
      const paths = args.has('-e') ? args.operands : args.operands.slice(1);
      const reach = { skipsIgnored: !args.has('--no-index --no-exclude-standard') };
      for (const path of paths.length > 0 ? paths : ['.']) call.read(path, 'read-tree', reach);
    },
  },
  mv: { is: V.CHANGES, options: { '-f --force': V.DISCARDS } },
  'add stage init format-patch hash-object sparse-checkout': V.CHANGES,
  commit: {
    is: V.CHANGES,
    valued: '-m --message --author --date -C',
    options: { '-F --file': 'read', '--amend': V.REWRITES, '-n --no-verify': SKIPS_CHECKS },
    operands: ['text'],
  },
  branch: {
    is: V.CHANGES,
    bare: V.READS,
    valued: '--contains --no-contains --merged --no-merged --points-at --sort --format',
    options: { '-f --force -M -C': V.DISCARDS },
    modes: {
      '-D': V.DISCARDS,
      '-d --delete': { is: V.REWRITES },
      '-l --list': V.READS,
      '-u --unset-upstream --set-upstream-to': V.CHANGES,
    },
  },
  tag: {
    is: V.CHANGES,
    bare: V.READS,
    valued: '-m --contains --points-at --sort --format --merged',
    modes: { '-d --delete -f --force': V.REWRITES, '-l --list -v': V.READS },
  },
  checkout: {
    is: { ...V.CHANGES, score: 3 },
    options: { '-f --force --ours --theirs -p --patch --pathspec-from-file': V.DISCARDS, '-B': RESETS_BRANCH },
    operands: checkout,
  },
  switch: {
    is: V.CHANGES,
    options: { '-f --force --discard-changes': V.DISCARDS, '-C --force-create': RESETS_BRANCH },
  },
  restore: { is: V.DISCARDS, modes: { '-W --worktree': V.DISCARDS, '-S --staged': V.CHANGES } },
  reset: { is: { ...V.CHANGES, score: 3 }, options: { '--hard': DISCARDS_ALL, '--merge': V.DISCARDS } },
  clean: { is: DISCARDS_ALL, valued: '-e --exclude', modes: { '-n --dry-run': V.READS } },
  rm: { is: V.REWRITES, options: { '-r -f --force': V.DISCARDS }, modes: { '--cached': V.CHANGES } },
  stash: {
    is: { ...V.CHANGES, score: 3 },
    valued: '-m --message',
    subcommands: { drop: V.DISCARDS, clear: DISCARDS_ALL },
  },
  'merge cherry-pick revert am update-index read-tree replace repack maintenance': V.REWRITES,
  apply: { is: V.REWRITES, modes: { '--apply': V.REWRITES, '--check --stat --numstat': V.READS } },
  rebase: { is: { ...V.REWRITES, score: 5 }, options: { '-x --exec': 'script' } },
  'filter-branch filter-repo': { is: ERASES_HISTORY, options: { '--tree-filter --index-filter': 'script' } },
  'update-ref checkout-index': V.DISCARDS,
  'symbolic-ref': {
    options: { '-d --delete': V.REWRITES },
    operands: (call, args) => args.operands[1] && call.note(V.REWRITES),
  },
  reflog: { is: V.READS, subcommands: { 'expire delete': ERASES_HISTORY } },
  gc: { is: V.REWRITES, options: { '--prune': DISCARDS_ALL } },
  prune: DISCARDS_ALL,
  'fetch pull ls-remote': fetching,
  clone: { ...fetching, operands: ['text', 'create'] },
  push: {
    is: { ...V.CHANGES_REMOTE, does: 'sends commits to a server' },
    valued: '-o --push-option',
    options: {
      '-f --force -d --delete --mirror --prune': OVERWRITES_REMOTE,
      '--force-with-lease': { ...V.CHANGES_REMOTE, score: 7, does: 'overwrites history on a server, if as last seen' },
      '--receive-pack --exec': 'script',
    },
    modes: { '-n --dry-run': { is: V.FETCHES, options: { '--receive-pack --exec': 'script' }, ifWord: undefined } },
    ifWord: [/^[+:]/, OVERWRITES_REMOTE],
  },
  remote: { is: V.REWRITES, bare: V.READS, subcommands: { 'get-url': V.QUERIES } },
  config: { valued: '-f --file --type', modes: { '--get --get-all --get-regexp': V.READS }, operands: config },
  worktree: group(V.REWRITES, {
    add: { is: V.CHANGES, valued: '-b -B', options: { '-B': RESETS_BRANCH }, operands: ['create', 'text'] },
    remove: { is: V.REWRITES, options: { '-f --force': V.DISCARDS } },
  }),
  submodule: {
    is: V.FETCHES,
    bare: V.READS,
    subcommands: { summary: V.READS, deinit: V.DISCARDS, foreach: { operands: ['line'] } },
  },
  bisect: { is: V.REWRITES, subcommands: { run: { is: V.RUNS, operands: ['command'] } } },
  notes: { is: V.CHANGES, bare: V.READS, subcommands: { 'remove prune': V.REWRITES } },
  lfs: { is: V.FETCHES, subcommands: { env: V.READS, push: V.CHANGES_REMOTE } },
  archive: { is: V.READS, options: { '-o --output': 'write', '--remote': V.FETCHES } },
  'difftool mergetool': { is: V.RUNS, options: { '-x --extcmd': 'script' } },
  credential: V.SHOWS_SECRETS,
  'send-email': V.SENDS,
  daemon: V.EXPOSES,
};

export const GIT: Table = {
  git: {
    bare: V.READS,
    valued: '-c --git-dir --work-tree --namespace',
    options: { '-C': 'folder', '--exec-path --config-env': V.COMPUTED },
    subcommands: SUBCOMMANDS,
    also: (call, args) => args.values('-c').map((setting) => applySetting(call, setting.split(/=(.*)/s))),
  },
  'hg svn': group(undefined, {
    'st blame annotate': V.QUERIES,
    add: V.CHANGES,
    'checkout co clone pull update up': V.FETCHES,
    'commit ci push': V.CHANGES_REMOTE,
    'revert purge strip delete rm': V.DISCARDS,
  }),
};
