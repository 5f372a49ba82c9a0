import { posix } from 'node:path';
import { splitWords } from '../../base/index.ts';
import type { Exclusion } from '../../context/index.ts';
import type { OpenProject } from '../open-project.ts';
import { grammarOf } from '../outline/languages.ts';
import type { Query } from '../query/query.ts';
import { partsOfName } from '../ranking/file-names.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { RankedFile, Ranking } from '../ranking/retrieve.ts';
import type { Focus } from './focus.ts';
import { pointToDocsAndConfig } from './mentions.ts';
import type { Pointer } from './pointers.ts';
import { type RankedTest, rankTests } from './rank-tests.ts';

const MAX_TESTS = 5;
const MIN_TEST_CHANCE = 0.03;
const MAX_OTHER_FILES = 6;
/**
 * The minimum probability for a file to get a pointer. A question needs few files besides its answer, while a change
 * needs every file that it may have to touch.
 */
const MIN_FILE_CHANCE = { question: 0.1, change: 0.03 };
const MAX_NEAREST = 3;
const MIN_CHANGED_TOGETHER = 0.3;
const MIN_WEIGHT_FOR_COMPANIONS = 0.3;
const NAMES_IN_REASON = 3;

/**
 * Points to the tests, docs and config around the code in focus, and to likely files that may not fit in the packet.
 */
export function pointToRelated(
  project: OpenProject,
  focus: Focus,
  ranking: Ranking,
  mentions: readonly Pointer[],
): { pointers: Pointer[]; excluded: Exclusion[] } {
  const { workspace } = project;
  const { isQuestion } = ranking.query.wording;
  const families = new Set(focus.files.map(({ file }) => grammarOf(file.path)?.family));
  const isAboutDocs = focus.files.some(({ file, weight }) => weight > 0.5 && roleOf(file.path) === 'docs');
  const tests = (isAboutDocs ? [] : rankTests(project, focus, ranking.shortlist))
    .filter(({ chance }) => chance >= MIN_TEST_CHANCE)
    .flatMap((test): Pointer[] => {
      const reason = reasonForTest(test, families.has(grammarOf(test.file.path)?.family), project);
      return reason ? [{ path: test.file.path, group: 'Tests', reason, score: 0.8 + test.chance / 10 }] : [];
    });
  const likely = ranking.files
    .filter(({ chance }) => chance >= MIN_FILE_CHANCE[isQuestion ? 'question' : 'change'])
    .slice(0, MAX_OTHER_FILES)
    .map((file) => pointToMatch(file, ranking.query, 'Other likely files'));
  const likelyTests = new Map(tests.slice(0, MAX_TESTS).map((test) => [test.path, test]));
  return {
    pointers: [
      ...mentions.map((mention) => ({ ...mention, score: likelyTests.get(mention.path)?.score ?? mention.score })),
      ...likelyTests.values(),
      ...pointToDocsAndConfig(workspace, focus, ranking.query),
      ...likely,
      ...(isQuestion ? [] : pointToCompanions(project, focus)),
    ],
    excluded: tests
      .slice(MAX_TESTS)
      .filter(({ path }) => !mentions.some((mention) => mention.path === path))
      .map(({ path }) => ({
        kind: 'related',
        path,
        reason: 'low_relevance',
        detail: `a packet points to the ${MAX_TESTS} likeliest tests, and this one ranks lower`,
      })),
  };
}

/** Points to the closest matches, for a task that the project cannot answer. */
export const pointToNearest = ({ files, query }: Ranking): Pointer[] =>
  files
    .filter((file) => wordsIn(file, query).length > 0)
    .slice(0, MAX_NEAREST)
    .map((file) => pointToMatch(file, query, 'Nearest matches'));

function pointToMatch(ranked: RankedFile, query: Query, group: Pointer['group']): Pointer {
  const words = wordsIn(ranked, query).slice(0, NAMES_IN_REASON);
  const reason = words.length > 0 ? `matches ${words.join(', ')}` : 'its path or parts of its words match the task';
  return { path: ranked.opened.file.path, group, reason, score: 0.2 * ranked.chance };
}

/** Returns the task's keywords that occur whole in a file, rarest first. */
function wordsIn({ chunks }: RankedFile, { keywords }: Query): string[] {
  const terms = new Set(chunks.flatMap(({ match }) => Array.from(match.counts.keys(), ({ term }) => term)));
  const found = keywords.filter(({ term }) => terms.has(term)).sort((a, b) => b.rarity - a.rarity);
  return found.map(({ word }) => word.slice(0, 40));
}

/** Points to the files that often change in the same commit as the likeliest file. */
function pointToCompanions({ workspace, history }: OpenProject, { files: [best] }: Focus): Pointer[] {
  if (!best || best.weight < MIN_WEIGHT_FOR_COMPANIONS) return [];
  const chances = history.changedWith(new Map([[best.file.key, 1]]));
  const reason = `often changes with ${posix.basename(best.file.path)}`;
  return workspace.index.files
    .filter(({ key, path }) => (chances.get(key) ?? 0) >= MIN_CHANGED_TOGETHER && !/change|release|history/i.test(path))
    .map(({ path, key }) => ({ path, group: 'Other likely files', reason, score: 0.1 * (chances.get(key) ?? 0) }));
}

/** Explains what links a test to the code. Returns undefined if nothing does, and the test then gets no pointer. */
function reasonForTest(
  { file, mentions, signals, chance }: RankedTest,
  isSameLanguage: boolean,
  { workspace }: OpenProject,
): string | undefined {
  // The index stores only stems, so the names are checked against the text.
  const words = new Set(isSameLanguage ? splitWords(workspace.open(file.path)?.text ?? '') : []);
  const names = mentions.filter((name) => name.length > 2 && words.has(name)).slice(0, NAMES_IN_REASON);
  const isNamesake = isSameLanguage && signals.sameName > 0.4;
  // A single plain name such as `post` is not enough evidence, because it may appear in a test by coincidence.
  const isDistinctive = names.length > 1 || names.some((name) => partsOfName(name).length > 1 || /^[A-Z]/.test(name));
  if (names.length > 0 && (isNamesake || isDistinctive || (signals.mentions === 1 && chance > 0.3)))
    return `uses ${names.join(', ')}`;
  if (isNamesake) return 'shares a word of its name with the code';
  if (signals.changedWith > 0.3) return 'often changes with the code';
  if (signals.votes > 0.25) return 'similar commits changed it';
  return chance > 0.2 && signals.text + signals.path > 0.5 ? "matches the task's words" : undefined;
}
