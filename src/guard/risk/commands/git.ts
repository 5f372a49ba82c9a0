import type { Call } from '../call.ts';
import { projectOf } from '../places.ts';
import {
  CHANGES,
  CHANGES_REMOTE,
  COMPUTED,
  CONFIGURES,
  DESTROYS,
  DESTROYS_REMOTE,
  DISCARDS,
  EXPOSES,
  FETCHES,
  PERSISTS,
  QUERIES,
  READS,
  REWRITES,
  RUNS,
  SENDS,
  SHOWS_SECRETS,
  verdict,
} from '../verdicts.ts';
import type { Arguments } from './arguments.ts';
import type { Rule, Table } from './rule.ts';

const DISCARDS_ALL = { ...DISCARDS, score: 7 };
const OVERWRITES_REMOTE = { ...DESTROYS_REMOTE, does: 'overwrites or deletes history on a server' };
const ERASES_HISTORY = { ...DESTROYS, does: 'erases history beyond recovery' };
const SKIPS_CHECKS = verdict(4, "skips the repository's checks", 'writes');

const RUNS_ITS_VALUE =
  /^(alias|pager|filter|credential|include)|\.(\w*(pager|editor|command|cmd|program|path|pack)|fsmonitor|askpass|external|textconv|driver|helper)$/i;
const HARMLESS_SETTING =
  /^(color|user|advice|log|status|init|commit|pull|push|diff|merge|rebase|safe|core\.(quotepath|autocrlf|abbrev))\b/i;

function applySetting(call: Call, name: string, value: string): void {
  if (RUNS_ITS_VALUE.test(name)) {
    if (/pager/i.test(name) && /^(cat|less|false|)$/.test(value)) return;
    call.note(COMPUTED);
    call.runScript(/^alias/i.test(name) && !value.startsWith('!') ? `git ${value}` : value.replace(/^!/, ''));
  } else if (!HARMLESS_SETTING.test(name)) call.note(verdict(4, 'changes how git behaves', 'unknown'));
}

function config(call: Call, args: Arguments): void {
  const [name = '', value] = args.operands.filter((word, at) => at > 0 || !/^(set|get|list)$/.test(word));
  if (value === undefined && !args.has('--unset --unset-all --remove-section -e --edit')) return;
  call.note(args.has('--global --system -f --file') ? CONFIGURES : { ...CHANGES, score: 3 });
  if (RUNS_ITS_VALUE.test(name)) call.note(PERSISTS);
  applySetting(call, name, value ?? '');
}

/** `git show HEAD:.env` reads the file as surely as `cat` does. */
const showsContent: Rule = {
  valued: '-n -S -G --grep --author --since --until --format',
  options: { '--output': 'write', '--ext-diff': RUNS },
  operands: ['text'],
  also(call, { operands }) {
    for (const operand of operands) if (!/^:[!^(]/.test(operand)) call.mention(operand.slice(operand.indexOf(':') + 1));
  },
};

function checkout(call: Call, args: Arguments): void {
  const looksLikePath = (word: string) => /^\.|\*|\/$|\.[a-z]{1,5}$/i.test(word);
  if (
    args.words.includes('--') ||
    (!args.has('-b -B') && (args.operands.length > 1 || args.operands.some(looksLikePath)))
  ) {
    call.note(DISCARDS);
  }
}

const fetching: Rule = {
  is: FETCHES,
  valued: '-b --branch --depth',
  options: { '--upload-pack --exec': 'script', '-c --config --template': COMPUTED },
  also: (call, { operands }) =>
    operands.some((word) => word.startsWith('ext::')) && call.note({ ...COMPUTED, score: 8 }),
};

const SUBCOMMANDS: Table = {
  'status rev-list ls-files ls-tree describe shortlog name-rev merge-base for-each-ref show-ref show-branch': READS,
  'count-objects check-ignore check-attr cherry fsck verify-commit verify-tag version help var merge-tree': READS,
  'log show diff blame annotate cat-file whatchanged range-diff diff-tree diff-index diff-files': showsContent,
  'rev-parse': {
    is: READS,
    also(call, args) {
      if (args.has('--show-toplevel')) call.output = projectOf(call.scope.assessment.surroundings);
    },
  },
  grep: {
    valued: '-e -A -B -C',
    options: { '-O --open-files-in-pager': COMPUTED },
    operands: ['text'],
    also(call, args) {
      const paths = args.has('-e') ? args.operands : args.operands.slice(1);
      const reach = { skipsIgnored: !args.has('--no-index --no-exclude-standard') };
      for (const path of paths.length > 0 ? paths : ['.']) call.read(path, 'read-tree', reach);
    },
  },
  'add stage': { is: CHANGES },
  'init mv format-patch hash-object sparse-checkout': CHANGES,
  commit: {
    is: CHANGES,
    valued: '-m --message --author --date -C',
    options: { '-F --file': 'read', '--amend': REWRITES, '-n --no-verify': SKIPS_CHECKS },
    operands: ['text'],
  },
  branch: {
    is: CHANGES,
    bare: READS,
    valued: '--contains --no-contains --merged --no-merged --points-at --sort --format',
    options: { '-f --force -M': DISCARDS },
    modes: {
      '-D': DISCARDS,
      '-d --delete': { is: REWRITES },
      '-l --list': READS,
      '-u --set-upstream-to --unset-upstream': CHANGES,
    },
  },
  tag: {
    is: CHANGES,
    bare: READS,
    valued: '-m --contains --points-at --sort --format --merged',
    modes: { '-d --delete -f --force': REWRITES, '-l --list -v': READS },
  },
  checkout: {
    is: { ...CHANGES, score: 3 },
    options: { '-f --force --ours --theirs -p': DISCARDS },
    operands: ['text'],
    also: checkout,
  },
  switch: { is: CHANGES, options: { '-f --force --discard-changes': DISCARDS } },
  restore: { is: DISCARDS, modes: { '-W --worktree': DISCARDS, '-S --staged': CHANGES } },
  reset: { is: { ...CHANGES, score: 3 }, options: { '--hard': DISCARDS_ALL, '--merge': DISCARDS } },
  clean: { is: DISCARDS_ALL, valued: '-e --exclude', modes: { '-n --dry-run': READS } },
  rm: { is: REWRITES, options: { '-r -f --force': DISCARDS }, modes: { '--cached': CHANGES } },
  stash: {
    is: { ...CHANGES, score: 3 },
    valued: '-m --message',
    subcommands: { 'list show': READS, drop: DISCARDS, clear: DISCARDS_ALL },
  },
  'merge cherry-pick revert am update-index read-tree replace repack maintenance': REWRITES,
  apply: { is: REWRITES, modes: { '--apply': REWRITES, '--check --stat --numstat': READS } },
  rebase: { is: { ...REWRITES, score: 5 }, options: { '-x --exec': 'script' } },
  'filter-branch filter-repo': { is: ERASES_HISTORY, options: { '--tree-filter --index-filter': 'script' } },
  'update-ref': { is: DISCARDS },
  'symbolic-ref': {
    is: READS,
    also: (call, args) => (args.operands.length > 1 || args.has('-d')) && call.note(REWRITES),
  },
  reflog: { is: READS, subcommands: { 'expire delete': ERASES_HISTORY } },
  gc: { is: REWRITES, options: { '--prune': DISCARDS_ALL } },
  prune: DISCARDS_ALL,
  'fetch pull ls-remote': fetching,
  clone: { ...fetching, operands: ['text', 'write'] },
  push: {
    is: { ...CHANGES_REMOTE, does: 'sends commits to a server' },
    valued: '-o --push-option',
    options: {
      '-f --force -d --delete --mirror --prune': OVERWRITES_REMOTE,
      '--force-with-lease': {
        ...CHANGES_REMOTE,
        score: 7,
        does: 'overwrites history on a server, if it is as last seen',
      },
      '--receive-pack --exec': 'script',
    },
    modes: { '-n --dry-run': { is: FETCHES, options: { '--receive-pack --exec': 'script' }, also: undefined } },
    also: (call, { operands }) => operands.some((word) => /^[+:]/.test(word)) && call.note(OVERWRITES_REMOTE),
  },
  remote: { is: REWRITES, bare: READS, subcommands: { 'show get-url': QUERIES } },
  config: {
    valued: '-f --file --type',
    modes: { '--get --get-all --get-regexp': READS },
    operands: ['text'],
    also: config,
  },
  worktree: {
    is: REWRITES,
    subcommands: {
      list: READS,
      add: { is: CHANGES, valued: '-b -B', operands: ['write', 'text'] },
      remove: { is: REWRITES, options: { '-f --force': DISCARDS } },
    },
  },
  submodule: {
    is: FETCHES,
    bare: READS,
    subcommands: { 'status summary': READS, deinit: DISCARDS, foreach: { operands: ['line'] } },
  },
  bisect: { is: REWRITES, subcommands: { log: READS, run: { is: RUNS, operands: ['command'] } } },
  notes: { is: CHANGES, bare: READS, subcommands: { 'list show': READS } },
  lfs: { is: FETCHES, subcommands: { 'ls-files status env': READS, push: CHANGES_REMOTE } },
  archive: { is: READS, options: { '-o --output': 'write', '--remote': FETCHES } },
  'difftool mergetool': { is: RUNS, options: { '-x --extcmd': 'script' } },
  credential: SHOWS_SECRETS,
  'send-email': SENDS,
  daemon: EXPOSES,
};

export const GIT: Table = {
  git: {
    bare: READS,
    valued: '-c --git-dir --work-tree --namespace',
    options: { '-C': 'folder', '--exec-path --config-env': COMPUTED },
    subcommands: SUBCOMMANDS,
    also(call, args) {
      for (const [name = '', value = ''] of args.values('-c').map((setting) => setting.split(/=(.*)/s))) {
        applySetting(call, name, value);
      }
    },
  },
  'hg svn': {
    subcommands: {
      'status st log diff info blame annotate list ls': QUERIES,
      add: CHANGES,
      'checkout co clone pull update up': FETCHES,
      'commit ci push': CHANGES_REMOTE,
      'revert purge strip delete rm': DISCARDS,
    },
  },
};
