import * as V from '../verdicts.ts';
import { type CommandRule, type CommandTable, group } from './rule.ts';

const FORMATS = V.verdict(3, 'reformats source files', 'writes');
const CHECKS = V.verdict(1, 'only checks source files', 'reads');

const formats: CommandRule = { verdict: FORMATS, operands: ['edit'] };
const checks: CommandRule = { verdict: CHECKS, operands: ['read'] };
const compiler: CommandRule = { verdict: V.RUNS, options: { '-o': 'create' } };
const taskRunner: CommandRule = { verdict: V.RUNS, operands: ['task'] };

export const TOOLCHAINS: CommandTable = {
  'make gmake': { ...taskRunner, options: { '-f --file': 'program' }, ifWord: [/^(un)?install$/, V.INSTALLS_GLOBALLY] },
  'just task rake rails artisan sbt lein ant bazel nx turbo lerna gulp grunt tox nox': taskRunner,
  mix: { ...taskRunner, subcommands: { 'help hex.info hex.search hex.outdated': V.QUERIES } },
  'mvn mvnw gradle gradlew': {
    ...taskRunner,
    ifWord: [/^(deploy|publish|release:perform)$/, V.PUBLISHES],
    modes: { '-v': { withoutOperands: V.READS } },
  },
  // These tools count as running code even when they only check, because their plugins and config files are code.
  'pytest unittest jest vitest mocha ava playwright cypress rspec phpunit coverage nyc c8': V.RUNS,
  ctest: { verdict: V.RUNS, options: { '-V': V.RUNS } },
  'eslint prettier stylelint pylint mypy flake8 rubocop golangci-lint pre-commit': V.RUNS,
  'vite webpack rollup esbuild next nuxt astro ng nodemon uvicorn gunicorn flask jupyter hugo mkdocs': V.RUNS,
  'gcc g++ cc c++ clang clang++ javac kotlinc swiftc ld': compiler,
  rustc: {
    ...compiler,
    valueOptions: '--print --explain',
    modes: { '--print --explain': { withoutOperands: V.READS } },
  },
  'swift zig flutter dart': group(V.RUNS, {}),
  'cmake ninja meson java xcodebuild gdb lldb protoc ffmpeg convert magick pandoc': V.RUNS,
  'venv virtualenv': { verdict: V.CHANGES, operands: ['create'] },
  tsc: { verdict: { ...V.CHANGES, score: 3 }, modes: { '--noEmit --showConfig -v': CHECKS } },
  'black isort rustfmt': { ...formats, modes: { '--check --check-only --diff': checks } },
  'gofmt goimports clang-format shfmt': { ...checks, modes: { '-w -i': formats } },
  'ruff biome': group(V.RUNS, {
    'check lint ci': { verdict: CHECKS, options: { '--fix --write --apply': FORMATS, '--output-file': 'write' } },
    format: { verdict: FORMATS, modes: { '--check --diff': CHECKS } },
  }),
  go: group(V.RUNS, {
    'doc version': V.READS,
    clean: { verdict: V.RUNS, modes: { '-n': V.READS } },
    list: { verdict: V.QUERIES, options: { '-toolexec': 'script' } },
    env: { verdict: V.READS, options: { '-w -u': V.CONFIGURES } },
    fmt: FORMATS,
    vet: { verdict: CHECKS, options: { '-vettool -toolexec': 'script' } },
    get: V.INSTALLS,
    install: V.INSTALLS_GLOBALLY,
    mod: group(V.INSTALLS, { 'graph verify': V.QUERIES, init: V.CHANGES }),
    tool: { verdict: V.RUNS, withoutOperands: V.READS, operands: ['task'] },
    run: {
      verdict: V.RUNS,
      also: (call, { operands: [name = ''] }) => name.includes('@') && call.note(V.RUNS_DOWNLOAD),
    },
  }),
  cargo: group(V.RUNS, {
    'metadata locate-project pkgid report verify-project': V.QUERIES,
    // `cargo check` compiles and runs the project's build scripts and macros.
    check: V.RUNS,
    'new init': V.CHANGES,
    fmt: { verdict: FORMATS, modes: { '--check': CHECKS } },
    'add remove update fetch': { verdict: V.INSTALLS, modes: { '--dry-run': V.QUERIES } },
    'install uninstall': V.INSTALLS_GLOBALLY,
    publish: { verdict: V.PUBLISHES, modes: { '--dry-run': V.RUNS } },
    yank: V.DESTROYS_REMOTE,
    'owner login': {
      verdict: V.CHANGES_REMOTE,
      modes: { '-a -r --add --remove': V.CHANGES_REMOTE, '--list': V.QUERIES },
    },
  }),
  dotnet: group(V.RUNS, {
    'add restore': V.INSTALLS,
    publish: V.RUNS,
    nuget: group(V.RUNS, { push: V.PUBLISHES, delete: V.DESTROYS_REMOTE }),
    ef: taskRunner,
  }),
};
