import * as V from '../verdicts.ts';
import { group, type Rule, type Table } from './rule.ts';

const FETCHES_AND_RUNS = V.verdict(6, 'fetches a package from a registry and runs it', 'installs', 'runs-code');
const RUNS_ADDRESS = { ...V.RUNS_DOWNLOAD, does: 'runs code from an address' };
const UNINSTALLS = { ...V.INSTALLS_GLOBALLY, score: 7 };
const DRY_RUN = { '--dry-run': V.QUERIES };
const ADDRESS = /^(https?:|git[+:@]|github:|gist:)/;
const VITAL_PACKAGE = /^(libc6|glibc|systemd|coreutils|bash|sudo|apt|dpkg|linux-image-generic|kernel|\*)$/;

const installing: Rule = {
  is: V.INSTALLS,
  valued: '-i --index-url --extra-index-url --registry -f --find-links',
  options: { '-g --global --user --system --break-system-packages': V.INSTALLS_GLOBALLY },
  also: (call, { operands }) => operands.some((word) => ADDRESS.test(word)) && call.note(RUNS_ADDRESS),
};

const packageRunner = (is = V.RUNS): Rule => ({
  is,
  valued: '-p --package --from --with --python',
  options: { '-c --call': 'script', '-y --yes': FETCHES_AND_RUNS },
  operands: ['command'],
  also(call, { operands: [name = ''] }) {
    if (ADDRESS.test(name)) call.note(V.RUNS_DOWNLOAD);
    else if (/.@/.test(name)) call.note(FETCHES_AND_RUNS);
  },
});

const publishing: Rule = { is: V.PUBLISHES, modes: { '--dry-run': V.RUNS } };
const settings: Rule = { ...group(V.CONFIGURES, { debug: V.QUERIES }), modes: { '--show --describe': V.QUERIES } };
const runsCommand: Rule = { is: V.RUNS, valued: '-n --with --python --name', operands: ['command'] };

const NODE_SUBCOMMANDS: Table = {
  'ls list ll la why explain root prefix bin help query licenses fund': V.READS,
  'view info show outdated search whoami ping doctor diff find-dupes help-search stars': V.QUERIES,
  'cache pm profile hook plugin': group(V.REWRITES, { 'bin hash hash-string hash-print untrusted': V.READS }),
  audit: { is: V.QUERIES, options: { '--fix': V.INSTALLS }, subcommands: { fix: V.INSTALLS } },
  'install i ci add update up upgrade uninstall remove rm un rebuild': installing,
  'dedupe prune': { is: V.INSTALLS, modes: DRY_RUN },
  'link unlink global': V.INSTALLS_GLOBALLY,
  'run run-script': { is: V.RUNS, bare: V.READS, operands: ['task'] },
  'exec x': packageRunner(),
  'dlx create': packageRunner(FETCHES_AND_RUNS),
  init: { is: FETCHES_AND_RUNS, bare: V.CHANGES },
  version: { is: V.REWRITES, bare: V.READS },
  pkg: V.REWRITES,
  publish: publishing,
  'unpublish deprecate': V.DESTROYS_REMOTE,
  'owner access dist-tag team org': group(V.CHANGES_REMOTE, {}),
  'login logout adduser token': V.SHOWS_SECRETS,
  'config c': settings,
  set: V.CONFIGURES,
};

const PYTHON_SUBCOMMANDS: Table = {
  'list show freeze check debug notices': V.READS,
  'index repoquery': V.QUERIES,
  version: { is: V.REWRITES, bare: V.READS, valued: '--output-format', options: { '--bump': V.REWRITES } },
  'install uninstall add remove update upgrade create': installing,
  'lock sync': { ...installing, modes: { '--check': V.QUERIES } },
  'download wheel': V.FETCHES,
  run: runsCommand,
  'publish upload': publishing,
  config: settings,
  env: group(V.INSTALLS, { export: { is: V.READS, options: { '-f --file': 'write' } } }),
};

const SYSTEM_SUBCOMMANDS: Table = {
  'policy rdepends leaves uses provides whatprovides madison repolist repoquery repos': V.QUERIES,
  'changes changelog check-update remote-info': V.QUERIES,
  'install reinstall update': V.INSTALLS_GLOBALLY,
  'cleanup upgrade': { is: V.INSTALLS_GLOBALLY, modes: DRY_RUN },
  autoremove: { is: UNINSTALLS, modes: DRY_RUN, ifWord: [VITAL_PACKAGE, { ...V.WIPES, score: 9 }] },
  'remove purge erase uninstall del': { is: UNINSTALLS, ifWord: [VITAL_PACKAGE, { ...V.WIPES, score: 9 }] },
  'config tap versionlock mask': { is: V.CONFIGURES, bare: V.QUERIES },
  services: { is: V.STOPS, bare: V.READS },
};

export const PACKAGES: Table = {
  'npm pnpm yarn bun': {
    is: V.RUNS,
    valued: '--prefix --cwd -C --dir --filter -F --workspace -e',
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
    is: V.INSTALLS_GLOBALLY,
    modes: { '--prefix': { bare: V.READS } },
    subcommands: SYSTEM_SUBCOMMANDS,
  },
  'apt-cache dpkg-query': V.READS,
  dpkg: {
    is: V.INSTALLS_GLOBALLY,
    modes: {
      '-l -L -s -S -c -I --list --listfiles --status --contents --get-selections --print-architecture': V.READS,
    },
  },
  rpm: { is: V.INSTALLS_GLOBALLY, modes: { '-e -U': V.INSTALLS_GLOBALLY, '-q --query': V.READS } },
  'pacman yay paru': {
    is: V.INSTALLS_GLOBALLY,
    modes: { '-h -p --print -Q --query -T': V.READS, '-R -U -y -c': V.INSTALLS_GLOBALLY, '-s -i -l -F -k': V.QUERIES },
  },
  'nvm fnm pyenv rbenv asdf mise rustup sdk volta corepack': group(V.INSTALLS_GLOBALLY, {
    'commands shims prefix root where latest virtualenvs doc': V.READS,
    'use local shell': V.CHANGES,
  }),
};
