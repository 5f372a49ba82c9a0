import { posix } from 'node:path';
import {
  compareText,
  increment,
  inverseFrequency,
  shareOfBest,
  sum,
  termsOfWord,
  topScoring,
} from '../../base/index.ts';
import type { OpenProject } from '../open-project.ts';
import { grammarOf } from '../outline/languages.ts';
import { partsOfName, subjectOf } from '../ranking/file-names.ts';
import { roleOf } from '../ranking/file-role.ts';
import { noMatch } from '../ranking/match-files.ts';
import { predict, softmax } from '../ranking/model.ts';
import type { Shortlist } from '../ranking/shortlist.ts';
import type { IndexedFile } from '../search/index-file.ts';
import type { Focus } from './focus.ts';

export interface RankedTest {
  file: IndexedFile;
  signals: ReturnType<typeof measureTests>[number]['signals'];
  /** The names in focus that the test mentions, most distinctive first. */
  mentions: string[];
  /** The probability that this test would change with the code in focus, given that some test does. */
  chance: number;
}

const CANDIDATES = 60;
const FIXTURE =
  /(^|\/)(\w*fixtures?|testdata|__snapshots__|__mocks__|roots|support|helpers?|utils?|common)[/.]|conftest/;

/** Ranks the project's tests by how likely they are to cover the code in focus. No file is read. */
export function rankTests(project: OpenProject, focus: Focus, shortlist: Shortlist): RankedTest[] {
  const measured = measureTests(project, focus, shortlist);
  const chances = softmax(measured.map(({ signals }) => predict('test', signals)));
  return measured.map((test, at) => ({ ...test, chance: chances[at] ?? 0 })).sort((a, b) => b.chance - a.chance);
}

function measureTests({ workspace: { index }, history }: OpenProject, focus: Focus, shortlist: Shortlist) {
  const tests = index.files.filter(({ path }) => roleOf(path) === 'test' && grammarOf(path));
  const isTest = new Set(tests);
  const changedWith = history.changedWith(new Map(focus.files.map(({ file, weight }) => [file.key, weight])));

  const mentioned = new Map<IndexedFile, { name: string; weight: number }[]>();
  for (const { name, weight } of focus.names) {
    const postings = index.postings(termsOfWord(name).at(-1) ?? '').filter(({ file }) => isTest.has(file));
    const rarity = inverseFrequency(tests.length, postings.length);
    for (const { file, count } of postings) {
      const mention = { name, weight: (weight * rarity * count) / (count + 3) };
      mentioned.get(file)?.push(mention) ?? mentioned.set(file, [mention]);
    }
  }

  const sources = focus.files.map(({ file, weight }) => ({
    weight,
    parts: partsOfName(subjectOf(file.path)),
    folders: posix.dirname(file.path).split('/'),
  }));
  const testsWithPart = new Map<string, number>();
  const partsOfTests = tests.map(({ path }) => partsOfName(subjectOf(path)));
  for (const parts of partsOfTests) for (const part of parts) increment(testsWithPart, part);
  const rarityOf = (part: string): number => inverseFrequency(tests.length, testsWithPart.get(part) ?? 0);
  const partsInFocus = new Set(sources.flatMap(({ parts }) => parts));
  const likenessOf = (parts: string[]): number =>
    sum(sources, (source) => {
      const shared = parts.filter((part) => source.parts.includes(part));
      if (shared.length === 0) return 0;
      return (source.weight * sum(shared, rarityOf) ** 2) / sum(parts, rarityOf) / sum(source.parts, rarityOf);
    });

  const amounts = tests.map((file, at) => {
    const parts = partsOfTests[at] ?? [];
    const match = shortlist.matches.get(file) ?? noMatch(file);
    return {
      file,
      text: match.text,
      title: match.title,
      density: match.density,
      identifiers: match.identifiers,
      path: match.path,
      titlePath: match.titlePath,
      mentions: sum(mentioned.get(file) ?? [], ({ weight }) => weight),
      votes: shortlist.votes.get(file.key) ?? 0,
      changedWith: changedWith.get(file.key) ?? 0,
      changeRate: shortlist.changeRateOf(file.key),
      sameName: parts.some((part) => partsInFocus.has(part)) ? likenessOf(parts) : 0,
    };
  });
  type Amounts = (typeof amounts)[number];
  const text = shareOfBest(amounts, (test) => test.text);
  const title = shareOfBest(amounts, (test) => test.title);
  const density = shareOfBest(amounts, (test) => test.density);
  const identifiers = shareOfBest(amounts, (test) => test.identifiers);
  const path = shareOfBest(amounts, (test) => test.path);
  const titlePath = shareOfBest(amounts, (test) => test.titlePath);
  const mentions = shareOfBest(amounts, (test) => test.mentions);
  const votes = shareOfBest(amounts, (test) => test.votes);
  const together = shareOfBest(amounts, (test) => test.changedWith);
  const changeRate = shareOfBest(amounts, (test) => test.changeRate);
  const sameName = shareOfBest(amounts, (test) => test.sameName);
  const rough = (test: Amounts): number =>
    text(test) + title(test) + titlePath(test) + mentions(test) + votes(test) + together(test) + sameName(test);
  return topScoring(amounts, CANDIDATES, rough, (a, b) => compareText(a.file.path, b.file.path))
    .filter((test) => rough(test) > 0)
    .map((test) => {
      const { file } = test;
      const folders = posix.dirname(file.path).split('/');
      const signals = {
        text: text(test),
        title: title(test),
        density: density(test),
        identifiers: identifiers(test),
        path: path(test),
        titlePath: titlePath(test),
        mentions: mentions(test),
        votes: Math.sqrt(test.votes),
        changedWith: Math.sqrt(test.changedWith),
        changeRate: Math.log(changeRate(test) + 0.01),
        sameName: Math.sqrt(test.sameName),
        samePackage: sum(sources, (source) => source.weight * Number(source.folders[0] === folders[0])),
        sameFolders: sum(
          sources,
          (source) =>
            (source.weight * source.folders.filter((name) => folders.includes(name)).length) / source.folders.length,
        ),
        isFixture: Number(FIXTURE.test(file.path)),
        size: Math.log(file.length + 50),
      };
      const names = (mentioned.get(file) ?? []).sort((a, b) => b.weight - a.weight).map(({ name }) => name);
      return { file, signals, mentions: names };
    });
}
