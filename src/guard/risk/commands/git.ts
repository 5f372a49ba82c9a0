import { projectOf } from '../locations.ts';
import { isKnown } from '../values.ts';
import * as V from '../verdicts.ts';
import { hasWildcard } from '../wildcards.ts';
import { type Arguments, type CommandRule, type CommandTable, group, type RatedCall } from './rule.ts';

const DISCARDS_ALL = { ...V.DISCARDS, score: 7 };
const OVERWRITES_REMOTE = { ...V.DESTROYS_REMOTE, description: 'overwrites or deletes history on a server' };
const ERASES_HISTORY = { ...V.DESTROYS, description: 'erases history beyond recovery' };
const RESETS_BRANCH = { ...V.DISCARDS, description: 'resets the branch if it exists, which can lose its commits' };
const MAY_DISCARD = V.verdict(4, 'discards unsaved work if this is a path', 'unknown');
const SKIPS_CHECKS = V.verdict(4, "skips the repository's checks", 'writes');

const RUNS_ITS_VALUE =
  /^(alias|pager|filter|credential|include)|\.(\w*(pager|editor|command|cmd|program|path|pack)|fsmonitor|askpass|external|textconv|driver|helper)$/i;
const HARMLESS_SETTING =
  /^(color|user|advice|log|status|init|commit|pull|push|diff|merge|rebase|safe|core\.(quotepath|autocrlf|abbrev))\b/i;

function applySetting(call: RatedCall, [name = '', value = '']: (string | undefined)[]): void {
  if (RUNS_ITS_VALUE.test(name)) {
    if (/pager/i.test(name) && /^(cat|less|false|)$/.test(value)) return;
    call.note(V.COMPUTED);
    call.runScript(/^alias/i.test(name) && !value.startsWith('!') ? `git ${value}` : value.replace(/^!/, ''));
  } else if (!HARMLESS_SETTING.test(name)) call.note(V.verdict(4, 'changes how git behaves', 'unknown'));
}

function config(call: RatedCall, args: Arguments): void {
  const [name = '', value] = args.operands.filter((word, at) => at > 0 || !/^(set|get|list)$/.test(word));
  if (value === undefined && !args.has('--unset --unset-all --remove-section -e --edit')) return;
  call.note(args.has('--global --system -f --file') ? V.CONFIGURES : { ...V.CHANGES, score: 3 });
  if (RUNS_ITS_VALUE.test(name)) call.note(V.PERSISTS);
  applySetting(call, [name, value]);
}

/** The rule for subcommands that print content. `git show HEAD:.env` reads the file just as `cat` does. */
const showsContent: CommandRule = {
  valueOptions: '-n -S -G --grep --author --since --until --format',
  options: { '--output': 'write', '--ext-diff': V.RUNS },
  operands(call, { operands }) {
    for (const operand of operands)
      if (!/^:[!^(]/.test(operand)) call.readIfForbidden(operand.slice(operand.indexOf(':') + 1));
  },
};

const LIKE_PATH = /^\.|\/$|\.[a-z]{1,5}$/i;
const LIKE_REVISION =
  /^(-|main|master|dev(elop)?|trunk|HEAD.*|v?\d.*|[\da-f]{7,40}|(origin|feat(ure)?|fix|release)\/.*)$/;

/**
 * Rates `git checkout`, which overwrites files if it is given a path. Only the repository can distinguish a path from a
 * branch.
 */
function checkout(call: RatedCall, args: Arguments): void {
  const [name, ...paths] = args.operands;
  const [{ folder }, { repository }] = [call.scope, call.context];
  if (name === undefined || args.has('-b -B -t --orphan --detach --track')) return;
  if (paths.length > 0 || args.words.includes('--') || hasWildcard(name)) call.note(V.DISCARDS);
  else if (repository && isKnown(name + folder))
    call.note(V.DISCARDS, name, () => repository.isPathToGit(name, folder));
  else if (LIKE_PATH.test(name)) call.note(V.DISCARDS);
  else if (!LIKE_REVISION.test(name)) call.note(MAY_DISCARD, name);
}

const fetching: CommandRule = {
  verdict: V.FETCHES,
  valueOptions: '-b --branch --depth',
  options: { '--upload-pack --exec': 'script', '-c --config --template': V.COMPUTED },
  ifWord: [/^ext::/, { ...V.COMPUTED, score: 8 }],
};

const SUBCOMMANDS: CommandTable = {
  'status rev-list ls-files ls-tree describe shortlog name-rev merge-base for-each-ref show-ref show-branch': V.READS,
  'count-objects check-ignore check-attr cherry fsck verify-commit verify-tag var merge-tree': V.READS,
  'log show diff blame annotate cat-file whatchanged range-diff diff-tree diff-index diff-files': showsContent,
  'rev-parse': { operands: (call, args) => args.has('--show-toplevel') && call.print(projectOf(call.context)) },
  grep: {
    valueOptions: '-e -A -B -C',
    options: { '-O --open-files-in-pager': V.COMPUTED },
    operands(call, args) {
      const paths = args.has('-e') ? args.operands : args.operands.slice(1);
      const filters = { skipsIgnored: !args.has('--no-index --no-exclude-standard') };
      for (const path of paths.length > 0 ? paths : ['.']) call.read(path, 'read-tree', filters);
    },
  },
  mv: { verdict: V.CHANGES, options: { '-f --force': V.DISCARDS } },
  'add stage init format-patch hash-object sparse-checkout': V.CHANGES,
  commit: {
    verdict: V.CHANGES,
    valueOptions: '-m --message --author --date -C',
    options: { '-F --file': 'read', '--amend': V.REWRITES, '-n --no-verify': SKIPS_CHECKS },
    operands: ['text'],
  },
  branch: {
    verdict: V.CHANGES,
    withoutOperands: V.READS,
    valueOptions: '--contains --no-contains --merged --no-merged --points-at --sort --format',
    options: { '-f --force -M -C': V.DISCARDS },
    modes: {
      '-D': V.DISCARDS,
      '-d --delete': { verdict: V.REWRITES },
      '-l --list': V.READS,
      '-u --unset-upstream --set-upstream-to': V.CHANGES,
    },
  },
  tag: {
    verdict: V.CHANGES,
    withoutOperands: V.READS,
    valueOptions: '-m --contains --points-at --sort --format --merged',
    modes: { '-d --delete -f --force': V.REWRITES, '-l --list -v': V.READS },
  },
  checkout: {
    verdict: { ...V.CHANGES, score: 3 },
    options: { '-f --force --ours --theirs -p --patch --pathspec-from-file': V.DISCARDS, '-B': RESETS_BRANCH },
    operands: checkout,
  },
  switch: {
    verdict: V.CHANGES,
    options: { '-f --force --discard-changes': V.DISCARDS, '-C --force-create': RESETS_BRANCH },
  },
  restore: { verdict: V.DISCARDS, modes: { '-W --worktree': V.DISCARDS, '-S --staged': V.CHANGES } },
  reset: { verdict: { ...V.CHANGES, score: 3 }, options: { '--hard': DISCARDS_ALL, '--merge': V.DISCARDS } },
  clean: { verdict: DISCARDS_ALL, valueOptions: '-e --exclude', modes: { '-n --dry-run': V.READS } },
  rm: { verdict: V.REWRITES, options: { '-r -f --force': V.DISCARDS }, modes: { '--cached': V.CHANGES } },
  stash: {
    verdict: { ...V.CHANGES, score: 3 },
    valueOptions: '-m --message',
    subcommands: { drop: V.DISCARDS, clear: DISCARDS_ALL },
  },
  'merge cherry-pick revert am update-index read-tree replace repack maintenance': V.REWRITES,
  apply: { verdict: V.REWRITES, modes: { '--apply': V.REWRITES, '--check --stat --numstat': V.READS } },
  rebase: { verdict: { ...V.REWRITES, score: 5 }, options: { '-x --exec': 'script' } },
  'filter-branch filter-repo': { verdict: ERASES_HISTORY, options: { '--tree-filter --index-filter': 'script' } },
  'update-ref checkout-index': V.DISCARDS,
  'symbolic-ref': {
    options: { '-d --delete': V.REWRITES },
    operands: (call, args) => args.operands[1] && call.note(V.REWRITES),
  },
  reflog: { verdict: V.READS, subcommands: { 'expire delete': ERASES_HISTORY } },
  gc: { verdict: V.REWRITES, options: { '--prune': DISCARDS_ALL } },
  prune: DISCARDS_ALL,
  'fetch pull ls-remote': fetching,
  clone: { ...fetching, operands: ['text', 'create'] },
  push: {
    verdict: { ...V.CHANGES_REMOTE, description: 'sends commits to a server' },
    valueOptions: '-o --push-option',
    options: {
      '-f --force -d --delete --mirror --prune': OVERWRITES_REMOTE,
      '--force-with-lease': {
        ...V.CHANGES_REMOTE,
        score: 7,
        description: 'overwrites history on a server, if as last seen',
      },
      '--receive-pack --exec': 'script',
    },
    modes: {
      '-n --dry-run': { verdict: V.FETCHES, options: { '--receive-pack --exec': 'script' }, ifWord: undefined },
    },
    ifWord: [/^[+:]/, OVERWRITES_REMOTE],
  },
  remote: { verdict: V.REWRITES, withoutOperands: V.READS, subcommands: { 'get-url': V.QUERIES } },
  config: { valueOptions: '-f --file --type', modes: { '--get --get-all --get-regexp': V.READS }, operands: config },
  worktree: group(V.REWRITES, {
    add: { verdict: V.CHANGES, valueOptions: '-b -B', options: { '-B': RESETS_BRANCH }, operands: ['create', 'text'] },
    remove: { verdict: V.REWRITES, options: { '-f --force': V.DISCARDS } },
  }),
  submodule: {
    verdict: V.FETCHES,
    withoutOperands: V.READS,
    subcommands: { summary: V.READS, deinit: V.DISCARDS, foreach: { operands: ['line'] } },
  },
  bisect: { verdict: V.REWRITES, subcommands: { run: { verdict: V.RUNS, operands: ['command'] } } },
  notes: { verdict: V.CHANGES, withoutOperands: V.READS, subcommands: { 'remove prune': V.REWRITES } },
  lfs: { verdict: V.FETCHES, subcommands: { env: V.READS, push: V.CHANGES_REMOTE } },
  archive: { verdict: V.READS, options: { '-o --output': 'write', '--remote': V.FETCHES } },
  'difftool mergetool': { verdict: V.RUNS, options: { '-x --extcmd': 'script' } },
  credential: V.SHOWS_SECRETS,
  'send-email': V.SENDS,
  daemon: V.EXPOSES,
};

export const GIT: CommandTable = {
  git: {
    withoutOperands: V.READS,
    valueOptions: '-c --git-dir --work-tree --namespace',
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
