// Turns a repository's history into retrieval tasks: a commit's message is the query, and its edits are the answer.
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { usage } from './support.mjs';

const TASKS_PER_BASE = 40;
const MAX_FILES = 4;
const MAX_HUNKS = 16;
const MAX_QUERY_LENGTH = 1500;
/** The maximum number of tasks at one base commit that change only tests, docs or config. */
const MAX_WITHOUT_SOURCE = 6;

const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|swift|rb|php|exs?|c|cc|cpp|h|hpp)$/;
const TEST =
  /(^|\/)(tests?|testing|specs?|__tests__|playground)\/|[._-](test|spec)s?\.\w+$|(^|\/)(test_\w+|tests)\.\w+$/;
const AUXILIARY = /(^|\/)(docs?|docs_src|examples?|bench\w*|scripts?|tools|fuzz|\.\w+)\/|\.config\.\w+$/;
const NOISE = /(^|\/)(change(s|log)|history|news|authors|release[-_]?notes?)\b|lock|go\.sum$|version/i;
/** Matches commit messages that do not indicate where the change is, so that nothing can be learned from them. */
const UNINFORMATIVE =
  /^(revert|release|merge|prepare|wip|v?\d+\.\d+)|\b(bump\w*|typos?|clippy|lint\w*|\w*fmt|formatting|polish\w*|spelling|grammar|clean ?up|deps|dependabot|changelog|pre-commit)\b/i;

export function run(args) {
  const { values, positionals } = parseArgs({ args, options: { bases: { type: 'string' } }, allowPositionals: true });
  const [gitDir, repo] = positionals;
  if (!repo) usage('tasks [--bases 3] GIT_DIR OWNER/NAME > TASKS.jsonl');
  const git = (...more) =>
    execFileSync('git', ['--git-dir', gitDir, '-c', 'core.quotePath=off', ...more], {
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
      stdio: 'pipe',
    });

  // A repository's first commits have too little code to choose from.
  const all = readChanges(git);
  const changes = all.slice(all.length / 4);
  const bases = Math.min(Number(values.bases ?? 3), Math.floor(changes.length / TASKS_PER_BASE));
  for (let number = 0; number < bases; number++) {
    const later = changes.slice(Math.floor((number * changes.length) / bases), ((number + 1) * changes.length) / bases);
    for (const task of tasksAt(git, later[0].parent, later)) console.log(JSON.stringify({ repo, ...task }));
  }
}

/** Lists the usable changes of the main line, oldest first. A merge counts as one change. */
function readChanges(git) {
  const format = '--format=%x01%H %P%x02%B%x02';
  const log = git('log', '-n3000', '--first-parent', '-m', '--no-renames', '--name-status', '--reverse', format);
  return log.split('\x01').flatMap((record) => {
    const [ids, message, files = ''] = record.split('\x02');
    const [commit, parent] = ids.split(' ');
    const statuses = [...files.matchAll(/^(\w)\t(.+)$/gm)].filter(([, , path]) => !NOISE.test(path));
    const edited = statuses.filter(([, status]) => status === 'M').map(([, , path]) => path);
    const source = edited.filter((path) => CODE.test(path) && !TEST.test(path) && !AUXILIARY.test(path));
    const gold = source.length > 0 ? source : edited;
    const query = queryOf(message ?? '');
    const [title] = query.split('\n');
    const isUsable =
      parent && gold.length > 0 && gold.length <= MAX_FILES && statuses.length <= 12 && title.split(' ').length >= 4;
    if (!isUsable || UNINFORMATIVE.test(title)) return [];
    const tests = source.length > 0 ? edited.filter((path) => TEST.test(path)) : [];
    return { commit, parent, query, gold, tests, hasSource: source.length > 0 };
  });
}

const queryOf = (message) =>
  message
    .replaceAll('\r', '')
    .replace(/^Merge (pull request|PR) .*\n+/, '')
    .replace(/ ?\(#\d+\)/g, '')
    .replace(/^ *([\w-]+-(by|url|id):.*|-{3,})$/gim, '')
    .slice(0, MAX_QUERY_LENGTH)
    .trim();

function tasksAt(git, base, changes) {
  const present = new Set(git('ls-tree', '-r', '--name-only', base).split('\n'));
  const tasks = [];
  for (const { commit, parent, query, gold, tests, hasSource } of changes) {
    if (tasks.length === TASKS_PER_BASE) break;
    if (!hasSource && tasks.filter((task) => !task.hasSource).length === MAX_WITHOUT_SOURCE) continue;
    if (!gold.every((path) => present.has(path))) continue;
    const goldLines = Object.fromEntries(gold.map((path) => [path, linesAtBase(git, base, parent, commit, path)]));
    const count = Object.values(goldLines).flat().length;
    if (count === 0 || count > MAX_HUNKS) continue;
    tasks.push({ base, commit, query, gold, goldLines, tests: tests.filter((path) => present.has(path)), hasSource });
  }
  return tasks;
}

/** Returns the first line of each hunk, numbered as in the base commit. Lines added since that commit are left out. */
function linesAtBase(git, base, parent, commit, path) {
  const since = hunksBetween(git, base, parent, path);
  return hunksBetween(git, parent, commit, path).flatMap(({ from: line }) => {
    let shift = 0;
    for (const { to, added, removed } of since) {
      if (to <= line && line < to + added) return [];
      if (to < line) shift += removed - added;
    }
    return Math.max(1, line + shift);
  });
}

function hunksBetween(git, older, newer, path) {
  const headers = git('diff', '-U0', older, newer, '--', path).matchAll(/^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@/gm);
  return [...headers].map(([, from, removed, to, added]) => ({
    from: Number(from),
    removed: Number(removed || 1),
    to: Number(to),
    added: Number(added || 1),
  }));
}
