import { memoize } from '../../base/index.ts';
import type { CodeSymbol } from '../outline/symbol.ts';

export type FileRole = 'source' | 'test' | 'docs' | 'example' | 'config' | 'data';

/**
 * The patterns for each role. A file gets the first role that matches its name, or its folder with a trailing slash.
 */
const ROLES: { role: FileRole; folder?: RegExp; name?: RegExp }[] = [
  {
    role: 'test',
    folder: /(^|\/)(\w+[-_.])?(tests?|specs?|testdata|(test_?)?fixtures|__tests__|__mocks__|__snapshots__|e2e)\//i,
  },
  {
    role: 'test',
    folder: /^testing\//,
    name: /[._-](test|spec|test-d)s?\.\w+$|^(test_[^/]+|conftest\.py)$|[a-z0-9]Tests?\.\w+$/,
  },
  {
    role: 'docs',
    folder: /(^|\/)(\w+[-_])?(docs?|documentation|issue_template)\//i,
    name: /\.(md|mdx|markdown|rst|adoc|txt)$|^(changes|changelog|history|news|authors|licen[cs]e|notice)(\.old)?$/i,
  },
  { role: 'example', folder: /^([^/]+\/){0,2}(examples?|samples?|demos?|bench(marks?)?|vendor|third_party)\//i },
  {
    role: 'config',
    name: /\.(json[c5]?|ya?ml|toml|ini|cfg|conf|properties|gradle|xml|pbxproj|xcscheme|plist|csproj|sln)$|^(\.[^/]+|Makefile|Dockerfile)$/,
  },
  { role: 'data', name: /\.(jsonl|csv|tsv|svg|po|pot|snap|xsd|dtd|log)$/i },
];

/**
 * Finds a folder's index in ROLES. It is cached because the folder patterns are slow, and many files share a folder.
 */
const folderRoleOf = memoize((path: string) => ROLES.findIndex(({ folder }) => folder?.test(path)), 50_000);

/** Guesses from a file's path what the file is for. */
export const roleOf = memoize((path: string): FileRole => {
  const nameStart = path.lastIndexOf('/') + 1;
  const byFolder = folderRoleOf(path.slice(0, nameStart));
  const fileName = path.slice(nameStart);
  return ROLES.find(({ name }, at) => at === byFolder || name?.test(fileName))?.role ?? 'source';
}, 200_000);

const TEST_NAME = /^(tests?$|test[_A-Z]|Test[A-Z])/;

/** Whether a symbol is a test. Some languages keep tests in the same file as the code that they test. */
export const isTest = ({ name, parent }: CodeSymbol): boolean =>
  TEST_NAME.test(name) || TEST_NAME.test(parent?.name ?? '');

const ASKING_FOR: [role: FileRole, words: RegExp][] = [
  [
    'test',
    /\b(tests|specs|tested|coverage|flaky|(the|a|an|unit|failing|e2e|integration|add|write|fix) (\w+ )?(test|spec))\b|^test\b/i,
  ],
  ['docs', /\b(docs?|document(ation|ed)|readme|changelog|guide|manual|tutorial|release notes)\b/i],
  ['example', /\b(examples?|samples?|demos?|benchmarks?)\b/i],
  [
    'config',
    /\b(config(ured)? files?|configured|\w{1,20}(config|\.json)|package manager|build scripts?|makefile|ci|workflows?|pipelines?|dependenc(y|ies)|docker\w*|helm|deploy\w*|ya?ml|toml)\b/i,
  ],
  ['data', /\b(translations?|schemas?|snapshots?|csv)\b/i],
  ['docs', /^how (do|can|should|would) (i|we|you|one)\b|^how to\b/i],
];

/** Matches questions such as "how do I run the tests?", which a README or a build file answers, and not a test. */
const ABOUT_CHORES = /^how (\w+ ){1,2}(run|build|install|lint|release|publish|start|set up)\b/i;

/**
 * Finds the file roles that a task asks about. Only the first line counts, because bug reports mention tests in
 * passing.
 */
export function rolesAskedFor(firstLine: string, taskType: string): Set<FileRole> {
  if (ABOUT_CHORES.test(firstLine)) return new Set(['docs', 'config']);
  const roles = ASKING_FOR.filter(([, words]) => words.test(firstLine)).map(([role]) => role);
  return new Set(taskType === 'test.generate' ? [...roles, 'test'] : roles);
}
