import * as V from '../verdicts.ts';
import { type CommandRule, type CommandTable, group } from './rule.ts';

const FETCHES_AND_RUNS = V.verdict(6, 'fetches a package from a registry and runs it', 'installs', 'runs-code');
const RUNS_ADDRESS = { ...V.RUNS_DOWNLOAD, description: 'runs code from an address' };
const UNINSTALLS = { ...V.INSTALLS_GLOBALLY, score: 7 };
const DRY_RUN = { '--dry-run': V.QUERIES };
const ADDRESS = /^(https?:|git[+:@]|github:|gist:)/;
const VITAL_PACKAGE = /^(libc6|glibc|systemd|coreutils|bash|sudo|apt|dpkg|linux-image-generic|kernel|\*)$/;

const installing: CommandRule = {
  verdict: V.INSTALLS,
  valueOptions: '-i --index-url --extra-index-url --registry -f --find-links',
  options: { '-g --global --user --system --break-system-packages': V.INSTALLS_GLOBALLY },
  also: (call, { operands }) => operands.some((word) => ADDRESS.test(word)) && call.note(RUNS_ADDRESS),
};

const packageRunner = (verdict = V.RUNS): CommandRule => ({
  verdict,
  valueOptions: '-p --package --from --with --python',
  options: { '-c --call': 'script', '-y --yes': FETCHES_AND_RUNS },
  operands: ['command'],
  also(call, { operands: [name = ''] }) {
    if (ADDRESS.test(name)) call.note(V.RUNS_DOWNLOAD);
    else if (/.@/.test(name)) call.note(FETCHES_AND_RUNS);
  },
});

const publishing: CommandRule = { verdict: V.PUBLISHES, modes: { '--dry-run': V.RUNS } };
const settings: CommandRule = {
  ...group(V.CONFIGURES, { debug: V.QUERIES }),
  modes: { '--show --describe': V.QUERIES },
};
const runsCommand: CommandRule = { verdict: V.RUNS, valueOptions: '-n --with --python --name', operands: ['command'] };

const NODE_SUBCOMMANDS: CommandTable = {
  'ls list ll la why explain root prefix bin help query licenses fund': V.READS,
  'view info show outdated search whoami ping doctor diff find-dupes help-search stars': V.QUERIES,
  'cache pm profile hook plugin': group(V.REWRITES, { 'bin hash hash-string hash-print untrusted': V.READS }),
  audit: { verdict: V.QUERIES, options: { '--fix': V.INSTALLS }, subcommands: { fix: V.INSTALLS } },
  'install i ci add update up upgrade uninstall remove rm un rebuild': installing,
  'dedupe prune': { verdict: V.INSTALLS, modes: DRY_RUN },
  'link unlink global': V.INSTALLS_GLOBALLY,
  'run run-script': { verdict: V.RUNS, withoutOperands: V.READS, operands: ['task'] },
  'exec x': packageRunner(),
  'dlx create': packageRunner(FETCHES_AND_RUNS),
  init: { verdict: FETCHES_AND_RUNS, withoutOperands: V.CHANGES },
  version: { verdict: V.REWRITES, withoutOperands: V.READS },
  pkg: V.REWRITES,
  publish: publishing,
  'unpublish deprecate': V.DESTROYS_REMOTE,
  'owner access dist-tag team org': group(V.CHANGES_REMOTE, {}),
  'login logout adduser token': V.SHOWS_SECRETS,
  'config c': settings,
  set: V.CONFIGURES,
};

const PYTHON_SUBCOMMANDS: CommandTable = {
  'list show freeze check debug notices': V.READS,
  'index repoquery': V.QUERIES,
  version: {
    verdict: V.REWRITES,
    withoutOperands: V.READS,
    valueOptions: '--output-format',
    options: { '--bump': V.REWRITES },
  },
  'install uninstall add remove update upgrade create': installing,
  'lock sync': { ...installing, modes: { '--check': V.QUERIES } },
  'download wheel': V.FETCHES,
  run: runsCommand,
  'publish upload': publishing,
  config: settings,
  env: group(V.INSTALLS, { export: { verdict: V.READS, options: { '-f --file': 'write' } } }),
};

const SYSTEM_SUBCOMMANDS: CommandTable = {
  'policy rdepends leaves uses provides whatprovides madison repolist repoquery repos': V.QUERIES,
  'changes changelog check-update remote-info': V.QUERIES,
  'install reinstall update': V.INSTALLS_GLOBALLY,
  'cleanup upgrade': { verdict: V.INSTALLS_GLOBALLY, modes: DRY_RUN },
  autoremove: { verdict: UNINSTALLS, modes: DRY_RUN, ifWord: [VITAL_PACKAGE, { ...V.WIPES, score: 9 }] },
  'remove purge erase uninstall del': { verdict: UNINSTALLS, ifWord: [VITAL_PACKAGE, { ...V.WIPES, score: 9 }] },
  'config tap versionlock mask': { verdict: V.CONFIGURES, withoutOperands: V.QUERIES },
  services: { verdict: V.STOPS, withoutOperands: V.READS },
};

export const PACKAGES: CommandTable = {
  'npm pnpm yarn bun': {
    verdict: V.RUNS,
    valueOptions: '--prefix --cwd -C --dir --filter -F --workspace -e',
    operands: ['task'],
    subcommands: NODE_SUBCOMMANDS,
    also: (call, args) => args.values('-e').map((text) => call.runInline(text, 'ts')),
  },
  'npx bunx': packageRunner(),
  'pnpx uvx': packageRunner(FETCHES_AND_RUNS),
  'pip poetry pipenv pdm hatch conda mamba micromamba twine flit': group(V.RUNS, PYTHON_SUBCOMMANDS),
  uv: group(V.RUNS, { ...PYTHON_SUBCOMMANDS, pip: group(V.RUNS, PYTHON_SUBCOMMANDS), tool: V.INSTALLS_GLOBALLY }),
  pipx: group(V.INSTALLS_GLOBALLY, { run: packageRunner(FETCHES_AND_RUNS) }),
  'gem bundle composer pod': group(V.RUNS, {
    'env licenses validate audit': V.QUERIES,
    'install update add require remove uninstall': installing,
    exec: runsCommand,
    push: V.PUBLISHES,
    yank: V.DESTROYS_REMOTE,
  }),
  'apt apt-get aptitude yum dnf zypper apk brew port snap flatpak choco winget': {
    verdict: V.INSTALLS_GLOBALLY,
    modes: { '--prefix': { withoutOperands: V.READS } },
    subcommands: SYSTEM_SUBCOMMANDS,
  },
  'apt-cache dpkg-query': V.READS,
  dpkg: {
    verdict: V.INSTALLS_GLOBALLY,
    modes: {
      '-l -L -s -S -c -I --list --listfiles --status --contents --get-selections --print-architecture': V.READS,
    },
  },
  rpm: { verdict: V.INSTALLS_GLOBALLY, modes: { '-e -U': V.INSTALLS_GLOBALLY, '-q --query': V.READS } },
  'pacman yay paru': {
    verdict: V.INSTALLS_GLOBALLY,
    modes: { '-h -p --print -Q --query -T': V.READS, '-R -U -y -c': V.INSTALLS_GLOBALLY, '-s -i -l -F -k': V.QUERIES },
  },
  'nvm fnm pyenv rbenv asdf mise rustup sdk volta corepack': group(V.INSTALLS_GLOBALLY, {
    'commands shims prefix root where latest virtualenvs doc': V.READS,
    'use local shell': V.CHANGES,
  }),
};
