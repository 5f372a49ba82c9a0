import { compareText, countTerms, increment, inverseFrequency, largest, sum, termWeight } from '../../base/index.ts';
import type { CodeIndex } from '../search/code-index.ts';
import type { IndexedFile } from '../search/index-file.ts';
import { T } from '../tune.ts';
import { roleOf } from './file-role.ts';
import { placesIn, type Query } from './query.ts';

export interface RankedFile {
  path: string;
  /** From 0 to 1, before `prior`. */
  match: number;
  /** Below 1 for tests, docs and the like, unless the task asks about them. */
  prior: number;
  isNamed: boolean;
}

const SHORTLIST = 1000;

/** Every file that shares a term with the task, best first. */
export function rankFiles(query: Query, index: CodeIndex): RankedFile[] {
  const scores = new Map<IndexedFile, number>();
  for (const { stress, rarity, inBodies, inPaths } of query.terms) {
    for (const { file, count } of inBodies) {
      increment(
        scores,
        file,
        stress * rarity * termWeight(count, file.length / index.averageLength, { k1: T.fk1, b: T.fb }),
      );
    }
    const pathRarity = inverseFrequency(index.files.length, inPaths.length);
    for (const { file } of inPaths) increment(scores, file, T.path * stress * pathRarity);
  }
  const byScore = [...scores].sort(([a, first], [b, second]) => second - first || compareText(a.path, b.path));
  const best = byScore[0]?.[1] ?? 1;
  const stressOf = new Map(query.terms.map(({ term, stress }) => [term, stress]));
  const ranked = byScore.slice(0, SHORTLIST).map(([{ path }, score]): RankedFile => {
    const name = path.slice(path.lastIndexOf('/') + 1).replace(/(?<=.)\.[^.]+$/, '');
    const isNamed = placesIn(path, query).length > 0;
    const nameTerms = [...countTerms(name).keys()];
    const covered = nameTerms.length ? sum(nameTerms, (term) => (stressOf.has(term) ? 1 : 0)) / nameTerms.length : 0;
    const role = roleOf(path);
    const prior = role === 'source' || query.roles.has(role) ? 1 : isNamed ? T.namedPrior : T.demote;
    const match =
      score / best + (isNamed ? T.namedFile : 0) + T.covered * covered + (query.identifiers.has(name) ? T.nameId : 0);
    return { path, match, prior, isNamed };
  });
  const top = largest(ranked, ({ match, prior }) => match * prior);
  return ranked
    .map((file) => ({ ...file, match: file.match / top }))
    .sort((a, b) => b.match * b.prior - a.match * a.prior);
}
