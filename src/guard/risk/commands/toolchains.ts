import {
  CHANGES,
  CHANGES_REMOTE,
  CONFIGURES,
  DESTROYS,
  DESTROYS_REMOTE,
  INSTALLS,
  INSTALLS_GLOBALLY,
  PUBLISHES,
  QUERIES,
  READS,
  RUNS,
  RUNS_DOWNLOAD,
  verdict,
} from '../verdicts.ts';
import { noteScriptNames } from './packages.ts';
import type { Rule, Table } from './rule.ts';

const FORMATS = verdict(3, 'reformats source files', 'writes');
const CHECKS = verdict(1, 'only checks source files', 'reads');

const taskRunner: Rule = {
  is: RUNS,
  also(call, args) {
    noteScriptNames(call, args);
    if (args.operands.some((word) => /^db:(drop|reset|purge|wipe|schema:load)|^migrate:(fresh|reset)/.test(word))) {
      call.note(DESTROYS);
    }
  },
};

export const TOOLCHAINS: Table = {
  'make gmake': {
    ...taskRunner,
    options: { '-f --file': 'program', '--eval': RUNS },
    also(call, args) {
      noteScriptNames(call, args);
      if (args.operands.some((word) => /^(un)?install$/.test(word))) call.note(INSTALLS_GLOBALLY);
    },
  },
  'just task rake rails artisan mix sbt lein ant bazel nx turbo lerna gulp grunt tox nox': taskRunner,
  'mvn mvnw gradle gradlew': {
    is: RUNS,
    modes: { '-v': { bare: READS } },
    also: (call, { operands }) =>
      operands.some((word) => /^(deploy|publish|release:perform)$/.test(word)) && call.note(PUBLISHES),
  },
  // These load plugins and settings that are code, even when they only check.
  'pytest unittest jest vitest mocha ava playwright cypress rspec phpunit ctest coverage nyc c8': RUNS,
  'eslint prettier stylelint pylint mypy flake8 rubocop golangci-lint pre-commit': RUNS,
  'vite webpack rollup esbuild next nuxt astro ng nodemon uvicorn gunicorn flask jupyter hugo mkdocs': RUNS,
  'gcc g++ cc c++ clang clang++ rustc javac kotlinc swiftc ld': { is: RUNS, options: { '-o': 'write' } },
  'cmake ninja meson java swift xcodebuild zig flutter dart gdb lldb protoc ffmpeg convert magick pandoc': RUNS,
  'venv virtualenv': { is: CHANGES, operands: ['write'] },
  tsc: { is: { ...CHANGES, score: 3 }, modes: { '--noEmit --showConfig -v': CHECKS } },
  'black isort rustfmt': {
    is: FORMATS,
    operands: ['edit'],
    modes: { '--check --check-only --diff': { is: CHECKS, operands: ['read'] } },
  },
  'gofmt goimports clang-format shfmt': {
    is: CHECKS,
    operands: ['read'],
    modes: { '-w -i': { is: FORMATS, operands: ['edit'] } },
  },
  'ruff biome': {
    is: RUNS,
    subcommands: {
      'check lint ci': { is: CHECKS, options: { '--fix --write --apply': FORMATS, '--output-file': 'write' } },
      format: { is: FORMATS, modes: { '--check --diff': CHECKS } },
    },
  },
  go: {
    is: RUNS,
    subcommands: {
      'version doc help': READS,
      list: { is: QUERIES, options: { '-toolexec': 'script' } },
      env: { is: READS, options: { '-w -u': CONFIGURES } },
      fmt: FORMATS,
      get: INSTALLS,
      install: INSTALLS_GLOBALLY,
      mod: { is: INSTALLS, subcommands: { 'graph why verify': QUERIES, init: CHANGES } },
      run: { is: RUNS, also: (call, { operands: [name = ''] }) => name.includes('@') && call.note(RUNS_DOWNLOAD) },
    },
  },
  cargo: {
    is: RUNS,
    subcommands: {
      'tree metadata search version help locate-project pkgid': QUERIES,
      'new init': CHANGES,
      fmt: { is: FORMATS, modes: { '--check': CHECKS } },
      'add remove update fetch': INSTALLS,
      'install uninstall': INSTALLS_GLOBALLY,
      publish: { is: PUBLISHES, modes: { '--dry-run': RUNS } },
      yank: DESTROYS_REMOTE,
      'owner login': CHANGES_REMOTE,
    },
  },
  dotnet: {
    is: RUNS,
    modes: { '--info --list-sdks --list-runtimes': { bare: READS } },
    subcommands: {
      'add restore': INSTALLS,
      nuget: { is: RUNS, subcommands: { push: PUBLISHES, delete: DESTROYS_REMOTE } },
      ef: taskRunner,
    },
  },
};
