import { posix } from 'node:path';
import { compareText, inverseFrequency, shareOfBest, termWeight, weigh } from '../../base/index.ts';
import type { CodeIndex } from '../search/code-index.ts';
import type { IndexedFile } from '../search/refresh.ts';
import { roleOf } from './file-role.ts';
import { placesIn, type Query } from './query.ts';

const WEIGHTS = {
  /** BM25 of the text against the whole task, and against its first line. */
  fileText: 1,
  fileTitle: 0.4,
  /** The task's terms in the path. */
  filePath: 0.35,
  /** The task gives its path, or its name as code. */
  fileNamed: 0.15,
  /** It is a test, a document or the like, and the task does not ask about those. */
  fileAside: -0.2,
  /** Large files are where the work is more often than BM25 allows. */
  fileSize: 0.04,
};

export interface RankedFile {
  path: string;
  /** What its matches count for: less than 1 for a file that is aside. */
  weight: number;
  /** It is of a kind that the task asks about, such as tests. */
  isAskedFor: boolean;
  signals: Record<keyof typeof WEIGHTS, number>;
}

interface Tally {
  file: IndexedFile;
  text: number;
  title: number;
  path: number;
}

const SHORTLIST = 1000;
const ASIDE_WEIGHT = 0.5;

/** The files that share a term with the task, best first, from the index alone. */
export function rankFiles(query: Query, index: CodeIndex): RankedFile[] {
  const shortlist = tally(query, index)
    .sort((a, b) => b.text + b.path - (a.text + a.path) || compareText(a.file.path, b.file.path))
    .slice(0, SHORTLIST)
    .map((counted) => {
      const role = roleOf(counted.file.path);
      const isAskedFor = query.roles.has(role);
      const isPlaced = placesIn(counted.file.path, query).length > 0;
      return { ...counted, isAskedFor, isPlaced, weight: role === 'source' || isAskedFor ? 1 : ASIDE_WEIGHT };
    });
  const textShare = shareOfBest(shortlist, ({ text, weight }) => text * weight);
  const titleShare = shareOfBest(shortlist, ({ title, weight }) => title * weight);
  const pathShare = shareOfBest(shortlist, ({ path, weight }) => path * weight);
  return shortlist
    .map((listed) => {
      const { file, weight, isAskedFor, isPlaced } = listed;
      const signals = {
        fileText: textShare(listed),
        fileTitle: titleShare(listed),
        filePath: pathShare(listed),
        fileNamed: Number(isPlaced) + Number(query.identifiers.has(posix.parse(file.path).name)),
        fileAside: Number(weight < 1),
        fileSize: Math.log(file.length + 50),
      };
      return { path: file.path, weight, isAskedFor, signals, score: weigh(signals, WEIGHTS) };
    })
    .sort((a, b) => b.score - a.score);
}

function tally({ terms }: Query, index: CodeIndex): Tally[] {
  const tallies = new Map<IndexedFile, Tally>();
  const tallyOf = (file: IndexedFile): Tally => {
    const known = tallies.get(file) ?? { file, text: 0, title: 0, path: 0 };
    tallies.set(file, known);
    return known;
  };
  for (const { stress, rarity, inTitle, inBodies, inPaths } of terms) {
    for (const { file, count } of inBodies) {
      const weight = rarity * termWeight(count, file.length / index.averageLength);
      const counted = tallyOf(file);
      counted.text += stress * weight;
      if (inTitle) counted.title += weight;
    }
    const pathRarity = inverseFrequency(index.files.length, inPaths.length);
    for (const { file } of inPaths) tallyOf(file).path += stress * pathRarity;
  }
  return [...tallies.values()];
}
