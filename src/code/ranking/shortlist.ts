import { posix } from 'node:path';
import { compareText, increment, largest, shareOfBest, sum, topScoring } from '../../base/index.ts';
import type { FileWeights, History } from '../history/history.ts';
import { mentionsOfPath } from '../query/path-mentions.ts';
import type { Query } from '../query/query.ts';
import type { CodeIndex } from '../search/code-index.ts';
import type { IndexedFile } from '../search/index-file.ts';
import { partsOfName, subjectOf } from './file-names.ts';
import { type FileRole, roleOf } from './file-role.ts';
import { type FileMatch, matchFiles } from './match-files.ts';
import { predict, softmax } from './model.ts';

export interface ShortlistedFile {
  indexed: IndexedFile;
  role: FileRole;
  /** The factor for the file's matches. It is below 1 for a non-source file that the task does not ask about. */
  weight: number;
  signals: ReturnType<ReturnType<typeof shortlistSignalReader>>;
  logOdds: number;
}

/** The ranking of files from the index and the history, before any file is read. */
export interface Shortlist {
  /** The likeliest files, best first. */
  files: ShortlistedFile[];
  /** Every file that shares a term with the task. */
  matches: Map<IndexedFile, FileMatch>;
  votes: FileWeights;
  changeRateOf(file: number): number;
}

interface FileCandidate {
  match: FileMatch;
  role: FileRole;
  weight: number;
  subject: string;
}

/** The number of files from the top of the shortlist that are read for any task. */
export const FILES_TO_READ = 30;
const SHORTLIST = 400;
const UNASKED_ROLE_WEIGHT = 0.5;
const SEEDS = 5;

/** Ranks files from the index and the history alone. `atLeast` widens the list for a large budget. */
export function shortlistFiles(query: Query, index: CodeIndex, history: History, atLeast = 0): Shortlist {
  const matches = matchFiles(query, index);
  const { votes, associated } = history.filesFor([...query.terms, ...query.absent]);
  const changeRateOf = history.changeRates(1000);
  const size = Math.max(SHORTLIST, atLeast);
  const rough = ({ text, path, file }: FileMatch): number => (text + path) * (1 + 10 * (votes.get(file.key) ?? 0));
  const candidates = topScoring([...matches.values()], size * 3, rough, (a, b) => compareText(a.file.path, b.file.path))
    .map((match) => {
      const score = rough(match);
      const role = roleOf(match.file.path);
      return {
        match,
        score,
        role,
        weight: role === 'source' || query.wording.roles.has(role) ? 1 : UNASKED_ROLE_WEIGHT,
      };
    })
    .sort((a, b) => b.score * b.weight - a.score * a.weight)
    .slice(0, size)
    .map((candidate) => ({ ...candidate, subject: subjectOf(candidate.match.file.path) }));
  const signalsOf = shortlistSignalReader(query, candidates, history, { votes, associated, changeRateOf });
  const files = candidates
    .map((candidate) => {
      const { match, role, weight } = candidate;
      const signals = signalsOf(candidate);
      return { indexed: match.file, role, weight, signals, logOdds: predict('shortlist', signals) };
    })
    .sort((a, b) => b.logOdds - a.logOdds);
  return { files, matches, votes, changeRateOf };
}

/**
 * Returns a function that computes a file's signals. Most are relative to the best candidate's, so that they are
 * comparable across projects.
 */
function shortlistSignalReader(
  query: Query,
  candidates: readonly FileCandidate[],
  history: History,
  { votes, associated, changeRateOf }: Pick<Shortlist, 'votes' | 'changeRateOf'> & { associated: FileWeights },
) {
  const share = (name: Exclude<keyof FileMatch, 'file'>) =>
    shareOfBest(candidates, ({ match, weight }) => match[name] * weight);
  const [text, title, prose, path] = [share('text'), share('title'), share('prose'), share('path')];
  const [identifiers, density, titlePath] = [share('identifiers'), share('density'), share('titlePath')];
  const titleWeight = sum(query.terms, ({ titleEmphasis, rarity }) => titleEmphasis * rarity) || 1;
  const termOf = new Map(query.terms.map((term) => [term.term, term]));

  const seeds = candidates.slice(0, SEEDS);
  const seedWeights = softmax(seeds.map((seed) => 6 * text(seed)));
  const changedWith = history.changedWith(
    new Map(seeds.map(({ match }, at) => [match.file.key, seedWeights[at] ?? 0])),
  );
  const recentRateOf = history.changeRates(100);
  const association = shareOfBest(candidates, ({ match, weight }) => (associated.get(match.file.key) ?? 0) * weight);
  const focus = share('focus');
  const bestRate = largest(candidates, ({ match }) => changeRateOf(match.file.key));
  const rateShare = (rate: number): number => (bestRate > 0 ? Math.log(rate / bestRate + 0.01) : 0);

  // A matching test or document is evidence for the source file with the same name.
  const bestText = largest(candidates, ({ match }) => match.text) || 1;
  const twins = new Map<string, number>();
  const folders = new Map<string, number>();
  for (const { match, role, subject } of candidates) {
    const name = subject.toLowerCase();
    if (role !== 'source') twins.set(name, Math.max(twins.get(name) ?? 0, match.text / bestText));
    increment(folders, posix.dirname(match.file.path), (match.text / bestText) ** 4);
  }
  const bestFolder = largest(folders.values(), Number) || 1;

  return (candidate: FileCandidate) => {
    const { match, role, weight, subject } = candidate;
    const { file } = match;
    const parts = partsOfName(subject).map((part) => termOf.get(part));
    const places = mentionsOfPath(file.path, query.pathMentions);
    return {
      text: text(candidate),
      title: title(candidate),
      prose: prose(candidate),
      focus: focus(candidate),
      association: association(candidate),
      identifiers: identifiers(candidate),
      density: density(candidate),
      titleCoverage: match.titleCoverage / titleWeight,
      path: path(candidate),
      titlePath: titlePath(candidate),
      nameInTask: parts.filter(Boolean).length / (parts.length || 1),
      nameInTitle: parts.filter((part) => part?.titleEmphasis).length / (parts.length || 1),
      isNamed: Number(query.identifiers.has(subject)),
      isNamedInTitle: Number(query.titleWords.has(subject)),
      /**
       * A full path is stronger evidence than a bare file name, and a single path is stronger than a long stack trace.
       */
      placed: largest(places, (place) => (place.path.includes('/') ? 1 : 0.5)) / query.pathMentions.length ** 0.25 || 0,
      isAside: Number(weight < 1),
      isAskedFor: Number(role !== 'source' && query.wording.roles.has(role)),
      isUnaskedTest: Number(weight < 1 && role === 'test'),
      isUnaskedProse: Number(weight < 1 && role === 'docs'),
      isUnaskedConfig: Number(weight < 1 && role === 'config'),
      /** The task asks about a different kind of file. */
      isBesideTheQuestion: Number(query.wording.roles.size > 0 && !query.wording.roles.has(role)),
      size: Math.log(file.length + 50),
      twin: role === 'source' ? (twins.get(subject.toLowerCase()) ?? 0) : 0,
      folder: (folders.get(posix.dirname(file.path)) ?? 0) / bestFolder,
      votes: Math.sqrt(votes.get(file.key) ?? 0),
      changeRate: rateShare(changeRateOf(file.key)),
      recentRate: rateShare(recentRateOf(file.key)),
      changedWith: Math.sqrt(changedWith.get(file.key) ?? 0),
    };
  };
}
