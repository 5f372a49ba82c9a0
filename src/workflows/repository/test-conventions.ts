import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { DocketError, folderAndParents, groupBy, isRecord, tryParseJson, tryReadLines } from '../../base/index.ts';
import { languageOf, type ProjectFiles, roleOf } from '../../code/index.ts';

/** A project's conventions for tests, as they apply to one source file. */
export interface TestConventions {
  framework: string;
  /** The path for the new tests. No file exists there yet. */
  path: string;
  /** The existing test that is closest to the source file. */
  example: string | undefined;
}

const quoted = (word: string): string =>
  /^[\w./][\w./@=-]*$/.test(word) ? word : `'${word.replace(/^-/, './-').replaceAll("'", `'\\''`)}'`;

const pythonOf = (root: string): string =>
  ['.venv/bin/python', '.venv/Scripts/python.exe'].find((path) => existsSync(join(root, path))) ??
  (process.platform === 'win32' ? 'python' : 'python3');

/** The test command for each framework. Each prints the name of every test, in a form that `outcomesIn` can parse. */
const COMMANDS: Record<string, (path: string, root: string) => string> = {
  vitest: (path) => `npx vitest run --reporter=tap-flat ${quoted(path)}`,
  jest: (path) => `npx jest --verbose ${quoted(path)}`,
  mocha: (path) => `npx mocha --reporter tap ${quoted(path)}`,
  'node:test': (path) => `node --test --test-reporter=tap ${quoted(path)}`,
  pytest: (path, root) => `${pythonOf(root)} -m pytest -v --tb=short ${quoted(path)}`,
  'go test': (path) => `go test -v ${quoted(`./${posix.dirname(path)}`)}`,
  'cargo test': (path) => `cargo test --test ${quoted(posix.parse(path).name)}`,
  JUnit: (path, root) =>
    existsSync(join(root, 'pom.xml'))
      ? `mvn test -Dtest=${quoted(posix.parse(path).name)}`
      : `./gradlew test --tests ${quoted(posix.parse(path).name)}`,
};

export const commandFor = ({ framework, path }: TestConventions, root: string): string =>
  COMMANDS[framework]?.(path, root) ?? '';

const familyOf = (path: string): string => languageOf(path).replace(/^tsx?$/, 'js');

const TEST_NAME = /^(test_)?(.+?)([._](?:test|spec)|Tests?)?(\.\w+)$/;

/** Works out the test framework, an example test and the path of the new test file for a source file. */
export function conventionsFor(files: ProjectFiles, source: string, out: string | undefined): TestConventions {
  const { root } = files.project;
  const shared = (path: string) => path.split('/').findIndex((name, at) => name !== source.split('/')[at]);
  const subject = posix.parse(source).name;
  const tests = files
    .paths()
    .filter((path) => roleOf(path) === 'test' && familyOf(path) === familyOf(source))
    .filter((path) => familyOf(path) === 'rust' || partsOf(path).isMarked)
    .sort(
      (a, b) =>
        Number(partsOf(b).subject === subject) - Number(partsOf(a).subject === subject) || shared(b) - shared(a),
    );
  const [example] = tests;
  const framework = frameworkOf(root, source, example);
  if (out !== undefined && existsSync(join(root, files.locate(out))))
    throw new DocketError('conflict', `${out} exists already`, { hint: 'Name a new file.' });
  const firstFreePath = (suffix: number): string => {
    const path = testPathFor(source, tests, suffix);
    return existsSync(join(root, path)) ? firstFreePath(suffix + 1) : path;
  };
  return { framework, example, path: out === undefined ? firstFreePath(1) : files.locate(out) };
}

function partsOf(path: string) {
  const [, prefix = '', subject = '', suffix = '', extension = ''] = TEST_NAME.exec(posix.basename(path)) ?? [];
  return { prefix, subject, suffix, extension, isMarked: prefix !== '' || suffix !== '' };
}

function frameworkOf(root: string, source: string, example: string | undefined): string {
  const family = familyOf(source);
  const known = { python: 'pytest', go: 'go test', rust: 'cargo test', java: 'JUnit' }[family];
  if (known) return known;
  if (family !== 'js')
    throw new DocketError(
      'invalid_input',
      `Tests can be made for TypeScript, JavaScript, Python, Go, Java and Rust, and ${source} is none of these`,
    );
  const folders = folderAndParents(join(root, posix.dirname(source)), root);
  const used = folders.flatMap((folder) => {
    const manifest = tryParseJson(tryReadLines(join(folder, 'package.json')).join('\n'));
    return isRecord(manifest)
      ? Object.keys({ ...Object(manifest.dependencies), ...Object(manifest.devDependencies) })
      : [];
  });
  const imports = example ? tryReadLines(join(root, example)).join('\n') : '';
  return (
    /['"](vitest|node:test)['"]/.exec(imports)?.[1] ??
    ['vitest', 'jest', 'mocha'].find((one) => used.includes(one)) ??
    'node:test'
  );
}

function testPathFor(source: string, tests: readonly string[], number: number): string {
  const { dir, name, ext } = posix.parse(source);
  const family = familyOf(source);
  const subject = `${/^(index|__init__|mod)$/.test(name) && dir && family !== 'js' ? posix.basename(dir) : name}${number > 1 ? `${family === 'java' ? '' : '_'}${number}` : ''}`;
  if (family === 'go') return posix.join(dir, `${subject}_test.go`);
  if (family === 'rust') return posix.join(`${dir}/`.replace(/(^|\/)src\/.*$/, '$1'), 'tests', `${subject}.rs`);
  const { prefix, suffix } = tests[0]
    ? partsOf(tests[0])
    : family === 'python'
      ? { prefix: 'test_', suffix: '' }
      : { prefix: '', suffix: family === 'java' ? 'Test' : '.test' };
  const file = `${prefix}${prefix ? subject.replace(/^_+/, '') : subject}${suffix}${ext}`;
  if (family === 'java') return posix.join(dir.replace('src/main/', 'src/test/'), file);
  return posix.join(folderFor(dir, tests, family), file);
}

/**
 * Chooses the folder for a new test: next to the source if the nearest test is, and otherwise in that test's directory
 * tree.
 */
function folderFor(folder: string, [nearest, ...others]: readonly string[], family: string): string {
  if (!nearest) return family === 'python' ? 'tests' : folder;
  const [, top, name] = /^((?:.*\/)?)(tests?|specs?|__tests__)\//.exec(nearest) ?? [];
  if (name === undefined) return folder;
  if (name === '__tests__') return posix.join(folder, name);
  const known = groupBy([nearest, ...others], posix.dirname);
  const mirrored = posix.join(`${top}${name}`, ...folder.slice(top?.length).split('/').slice(1));
  return known.has(mirrored) ? mirrored : `${top}${name}`;
}

export interface TestOutcome {
  name: string;
  passed: boolean;
}

const OUTCOMES = [
  /^\s*(?<verdict>ok|not ok) \d+ (?:- )?(?:\S+\.\w+ > )?(?<name>.+?)(?: # time=.*)?$/,
  /^\S+?::(?<name>.+?) (?<verdict>PASSED|FAILED|ERROR)\b/,
  /^\s*--- (?<verdict>PASS|FAIL): (?<name>\S+)/,
  /^test (?<name>\S+) \.\.\. (?<verdict>ok|FAILED)/,
  /^\s*(?<verdict>[✓✕√×]) (?<name>.+?)(?: \(\d+ m?s\))?$/,
];

/** Parses the name and result of each test from a test runner's output. Skipped tests are left out. */
export function outcomesIn(output: string): TestOutcome[] {
  return output.split('\n').flatMap((line) => {
    const { name, verdict = '' } =
      OUTCOMES.map((pattern) => pattern.exec(line.slice(0, 1000).trimEnd())).find(Boolean)?.groups ?? {};
    return name === undefined || /# (SKIP|TODO)/i.test(name) ? [] : { name, passed: /^(ok|PASS|✓|√)/.test(verdict) };
  });
}
