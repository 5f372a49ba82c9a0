import type { Call } from '../call.ts';
import { setOf } from '../values.ts';
import {
  CHANGES,
  CHANGES_REMOTE,
  CONFIGURES,
  DESTROYS_REMOTE,
  FETCHES,
  INSTALLS,
  INSTALLS_GLOBALLY,
  PUBLISHES,
  QUERIES,
  READS,
  REWRITES,
  RUNS,
  RUNS_DOWNLOAD,
  SHOWS_SECRETS,
  STOPS,
  verdict,
  WIPES,
} from '../verdicts.ts';
import type { Arguments } from './arguments.ts';
import type { Rule, Table } from './rule.ts';

const FETCHES_AND_RUNS = verdict(6, 'fetches a package from a registry and runs it', 'installs', 'runs-code');
const RELEASES = verdict(6, 'runs a script that by its name deploys or destroys', 'runs-code', 'remote-change');
const ADDRESS = /^(https?:|git[+:@]|github:|gist:)/;
const VITAL_PACKAGES = setOf('libc6 glibc systemd coreutils bash sudo apt dpkg linux-image-generic kernel');

function noteAddresses(call: Call, { operands }: Arguments): void {
  if (operands.some((word) => ADDRESS.test(word))) call.note({ ...RUNS_DOWNLOAD, does: 'runs code from an address' });
}

/** What a script does is not known, but its name can warn. */
export function noteScriptNames(call: Call, { operands }: Arguments): void {
  const warns = /(^|[:_-])(deploy|publish|release|destroy|drop|nuke|wipe|reset)($|[:_-])/;
  if (operands.some((word) => warns.test(word))) call.note(RELEASES);
}

const installing: Rule = {
  is: INSTALLS,
  valued: '-i --index-url --extra-index-url --registry -f --find-links',
  options: { '-g --global --user --system --break-system-packages': INSTALLS_GLOBALLY },
  also: noteAddresses,
};

const packageRunner = (is = RUNS): Rule => ({
  is,
  valued: '-p --package --from --with --python',
  options: { '-c --call': 'script', '-y --yes': FETCHES_AND_RUNS },
  operands: ['command'],
  also(call, { operands: [name = ''] }) {
    if (ADDRESS.test(name)) call.note(RUNS_DOWNLOAD);
    else if (/.@/.test(name)) call.note(FETCHES_AND_RUNS);
  },
});

const publishing: Rule = { is: PUBLISHES, modes: { '--dry-run': RUNS } };
const settings: Rule = { is: CONFIGURES, subcommands: { 'get list ls': { is: QUERIES, also: noteTokens } } };
const runsCommand: Rule = { is: RUNS, valued: '-n --with --python --name', operands: ['command'] };

function noteTokens(call: Call, { operands }: Arguments): void {
  if (operands.some((word) => /auth|token|password/i.test(word))) call.note(SHOWS_SECRETS);
}

const NODE_SUBCOMMANDS: Table = {
  'ls list ll la why explain root prefix bin help query licenses fund': READS,
  'view info show outdated search whoami ping': QUERIES,
  audit: { is: QUERIES, options: { '--fix': INSTALLS }, subcommands: { fix: INSTALLS } },
  'install i ci add update up upgrade uninstall remove rm un dedupe prune rebuild': installing,
  'link unlink global': INSTALLS_GLOBALLY,
  'run run-script': { is: RUNS, bare: READS, also: noteScriptNames },
  'exec x': packageRunner(),
  'dlx create': packageRunner(FETCHES_AND_RUNS),
  init: { is: FETCHES_AND_RUNS, bare: CHANGES },
  version: { is: REWRITES, bare: READS },
  pkg: { is: REWRITES, subcommands: { get: READS } },
  publish: publishing,
  'unpublish deprecate': DESTROYS_REMOTE,
  'owner access dist-tag team org': { is: CHANGES_REMOTE, subcommands: { 'ls list': QUERIES } },
  'login logout adduser token': SHOWS_SECRETS,
  'config c': settings,
  set: CONFIGURES,
};

const PYTHON_SUBCOMMANDS: Table = {
  'list show freeze check tree help version info inspect': READS,
  'search index': QUERIES,
  'install uninstall add remove sync update upgrade lock create': installing,
  'download wheel': FETCHES,
  run: runsCommand,
  'publish upload': publishing,
  config: settings,
  env: { is: INSTALLS, subcommands: { 'list info': READS } },
};

const SYSTEM_SUBCOMMANDS: Table = {
  'list ls search show info policy depends rdepends deps outdated leaves doctor config provides madison': QUERIES,
  'remove purge erase autoremove uninstall del': {
    is: { ...INSTALLS_GLOBALLY, score: 7 },
    also: (call, { operands }) =>
      operands.some((name) => VITAL_PACKAGES.has(name) || name === '*') && call.note({ ...WIPES, score: 9 }),
  },
  services: { is: STOPS, subcommands: { list: READS } },
};

export const PACKAGES: Table = {
  'npm pnpm yarn bun': {
    is: RUNS,
    valued: '--prefix --cwd -C --dir --filter -F --workspace -e',
    modes: { '-v': { bare: READS } },
    subcommands: NODE_SUBCOMMANDS,
    also(call, args) {
      for (const text of args.values('-e')) call.jobs.push({ kind: 'code', text, language: 'ts', isInline: true });
      noteScriptNames(call, args);
    },
  },
  'npx bunx': packageRunner(),
  'pnpx uvx': packageRunner(FETCHES_AND_RUNS),
  'pip poetry pipenv pdm hatch conda mamba micromamba twine flit': { is: RUNS, subcommands: PYTHON_SUBCOMMANDS },
  uv: {
    is: RUNS,
    subcommands: { ...PYTHON_SUBCOMMANDS, pip: { is: RUNS, subcommands: PYTHON_SUBCOMMANDS }, tool: INSTALLS_GLOBALLY },
  },
  pipx: { is: INSTALLS_GLOBALLY, subcommands: { list: READS, run: packageRunner(FETCHES_AND_RUNS) } },
  'gem bundle composer pod': {
    is: RUNS,
    subcommands: {
      'list show info outdated check env search why licenses validate': QUERIES,
      'install update add require remove uninstall': installing,
      exec: runsCommand,
      push: PUBLISHES,
      yank: DESTROYS_REMOTE,
    },
  },
  'apt apt-get aptitude yum dnf zypper apk brew port snap flatpak choco winget': {
    is: INSTALLS_GLOBALLY,
    modes: { '--prefix': { bare: READS } },
    subcommands: SYSTEM_SUBCOMMANDS,
  },
  'apt-cache dpkg-query': READS,
  dpkg: {
    is: INSTALLS_GLOBALLY,
    modes: { '-l -L -s -S --list --status --get-selections --print-architecture': READS },
  },
  'rpm pacman yay': { is: INSTALLS_GLOBALLY, modes: { '-R -e -U': INSTALLS_GLOBALLY, '-q -Q': READS } },
  'nvm fnm pyenv rbenv asdf mise rustup sdk volta corepack': {
    is: INSTALLS_GLOBALLY,
    subcommands: { 'ls list current version versions which show': READS, 'use local shell': CHANGES },
  },
};
