import { posix } from 'node:path';
import { compareText, increment, inverseFrequency, largest, sum, termsOfWord } from '../../base/index.ts';
import type { OpenProject } from '../open-project.ts';
import { grammarOf } from '../outline/languages.ts';
import { partsOfName, subjectOf } from '../ranking/file-names.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { FileMatch } from '../ranking/match-files.ts';
import { predict, softmax } from '../ranking/model.ts';
import type { Shortlist } from '../ranking/shortlist.ts';
import type { IndexedFile } from '../search/refresh.ts';
import type { Focus } from './focus.ts';

export interface RankedTest {
  file: IndexedFile;
  signals: ReturnType<typeof measureTests>[number]['signals'];
  /** The names in focus that the test mentions, most telling first. */
  mentions: string[];
  /** The chance that this test would change with the code in focus, if any test does. */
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

  const amounts = tests.map((file, at) => {
    const parts = partsOfTests[at] ?? [];
    const match: Partial<FileMatch> = shortlist.matches.get(file) ?? {};
    return {
      file,
      text: match.text ?? 0,
      title: match.title ?? 0,
      density: match.density ?? 0,
      identifiers: match.identifiers ?? 0,
      path: match.path ?? 0,
      titlePath: match.titlePath ?? 0,
      mentions: sum(mentioned.get(file) ?? [], ({ weight }) => weight),
      votes: shortlist.votes.get(file.key) ?? 0,
      changedWith: changedWith.get(file.key) ?? 0,
      changeRate: shortlist.changeRates.get(file.key) ?? 0,
      sameName: sum(sources, (source) => {
        const shared = parts.filter((part) => source.parts.includes(part));
        if (shared.length === 0) return 0;
        return (source.weight * sum(shared, rarityOf) ** 2) / sum(parts, rarityOf) / sum(source.parts, rarityOf);
      }),
    };
  });
  type Amount = Exclude<keyof (typeof amounts)[number], 'file'>;
  const bests = new Map<Amount, number>();
  const share = (test: (typeof amounts)[number], name: Amount): number => {
    if (!bests.has(name)) bests.set(name, largest(amounts, (other) => other[name]) || 1);
    return test[name] / (bests.get(name) ?? 1);
  };
  const strong: Amount[] = ['text', 'title', 'titlePath', 'mentions', 'votes', 'changedWith', 'sameName'];
  return amounts
    .map((test) => ({ test, rough: sum(strong, (name) => share(test, name)) }))
    .filter(({ rough }) => rough > 0)
    .sort((a, b) => b.rough - a.rough || compareText(a.test.file.path, b.test.file.path))
    .slice(0, CANDIDATES)
    .map(({ test }) => {
      const { file } = test;
      const folders = posix.dirname(file.path).split('/');
      const signals = {
        text: share(test, 'text'),
        title: share(test, 'title'),
        density: share(test, 'density'),
        identifiers: share(test, 'identifiers'),
        path: share(test, 'path'),
        titlePath: share(test, 'titlePath'),
        mentions: share(test, 'mentions'),
        votes: Math.sqrt(test.votes),
        changedWith: Math.sqrt(test.changedWith),
        changeRate: Math.log(share(test, 'changeRate') + 0.01),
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
      const mentions = (mentioned.get(file) ?? []).sort((a, b) => b.weight - a.weight).map(({ name }) => name);
      return { file, signals, mentions };
    });
}
