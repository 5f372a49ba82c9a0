import { posix } from 'node:path';
import { compareText, groupBy, largest, sum } from '../../base/index.ts';
import type { CodeFile } from '../graph/code-file.ts';
import type { ProjectLayout } from '../languages/language.ts';
import { type CodeSymbol, isCallable, isType, lengthOf } from '../outline/symbol.ts';
import { isTest } from '../ranking/file-role.ts';
import { isDistinctive } from './central-files.ts';
import { prominenceOf } from './product-files.ts';
import type { TaskRelevance } from './task-relevance.ts';
import { findUsers, isUnexported, type MapSymbol, type SymbolUser } from './users.ts';

export interface RankedSymbol extends MapSymbol {
  score: number;
}

interface RankingInput {
  layout: ProjectLayout;
  entryPoints: ReadonlySet<string>;
  /** The files that an entry point re-exports whole, without naming their symbols. */
  reExported: ReadonlySet<string>;
  /** Counts mentions in the whole project. Only set when just a part of the project was parsed. */
  mentionsOf: ((name: string) => number) | undefined;
  readmeWords: ReadonlySet<string>;
  taskRelevance: TaskRelevance | undefined;
}

/** A use in an entry point counts as this many uses, because it marks the project's public API. */
const ENTRY_POINT_USES = 6;
/** The boost for a name that the README mentions, since the project's users meet those names first. */
const README_FACTOR = 1.8;
/** Matches members that every class has, which reveal nothing about a particular class. */
const ROUTINE_MEMBER = /^(?:toString|String|equals|hashCode|clone|fmt|drop|from|default|__(?:repr|str|eq|hash)__)$/;
/** The penalty for each further symbol of a file, so that one large file cannot fill the whole map. */
const CROWDING = 0.12;
/** When the map is focused on a task, a symbol keeps this share of its general importance. */
const BACKGROUND = 0.2;

/** Ranks the symbols of the files, best first, by how much of the project uses them. */
export function rankSymbols(files: readonly CodeFile[], evidence: RankingInput): RankedSymbol[] {
  const { layout, taskRelevance } = evidence;
  const all = files.flatMap((code) =>
    [...code.symbols].map(([declaration, symbol]) => ({ code, declaration, symbol })).filter(belongsOnMap),
  );
  const isMember = ({ symbol, declaration }: MapSymbol) =>
    (symbol.parent !== undefined && symbol.parent.kind !== 'module') ||
    (symbol.kind === 'method' && declaration.qualifiers.length > 0);
  const tops = all.filter((one) => !isMember(one));
  const members = groupBy(all.filter(isMember), ({ code, symbol }) =>
    keyOf(code, symbol.qualifiedName.split('.').at(-2)),
  );
  const users = findUsers(files, tops, layout);

  const scores = new Map<MapSymbol, number>();
  for (const top of tops) {
    const own =
      isType(top.symbol.kind) || top.symbol.kind === 'constant'
        ? (members.get(keyOf(top.code, top.symbol.name)) ?? [])
        : [];
    const usedBy = users.get(top) ?? [];
    const score = importanceOf(top, own, usedBy, evidence);
    scores.set(top, score);
    const shares = own.map((member) => ({ member, share: shareOf(member, usedBy) })).sort((a, b) => b.share - a.share);
    for (const [place, { member, share }] of shares.entries()) {
      // A member in another file is penalised here, because the per-file penalty would not limit a Go type's methods,
      // which are spread over many files.
      const crowding = member.code === top.code ? 1 : 1 + CROWDING * place;
      scores.set(member, Math.max(scores.get(member) ?? 0, (score * share) / crowding));
    }
  }

  const best = largest(scores.values(), (score) => score) || 1;
  const ranked = all.map((one) => {
    const general = (scores.get(one) ?? 0) / best;
    const relevance = taskRelevance?.relevanceOf(one.code.file.path, one.symbol) ?? 0;
    const weight =
      (isMember(one) ? 0.6 : 1) *
      (isHidden(one) ? 0.5 : 1) *
      (one.symbol.kind === 'constant' && lengthOf(one.symbol) < 4 ? 0.2 : 1);
    return {
      ...one,
      score: taskRelevance ? BACKGROUND * general + relevance * weight * (0.6 + general ** 0.5) : general,
    };
  });
  return [...groupBy(ranked, ({ code }) => code).values()]
    .flatMap((ofFile) =>
      // Only the best of a name's overloads is kept, because one is enough to show that the name exists.
      [...groupBy(ofFile.sort(bestFirst), ({ symbol }) => symbol.qualifiedName).values()]
        .flatMap((overloads) => overloads.slice(0, 1))
        .map((one, place) => ({ ...one, score: one.score / (1 + CROWDING * place) })),
    )
    .sort(bestFirst);
}

const bestFirst = (a: RankedSymbol, b: RankedSymbol): number =>
  b.score - a.score || compareText(a.code.file.path, b.code.file.path) || a.symbol.start - b.symbol.start;

/**
 * Returns the key that groups a type with its members. Go and Rust define methods outside the type, and Go also in
 * other files of its folder.
 */
const keyOf = ({ file: { path }, language }: CodeFile, name = ''): string =>
  `${language.names.reach === 'folder' ? posix.dirname(path) : path} ${name}`;

/**
 * Computes a member's share of its type's importance, which grows with the share of the type's users that mention it.
 */
function shareOf(member: MapSymbol, users: readonly SymbolUser[]): number {
  const { name, kind, start, signature } = member.symbol;
  const isDeprecated = member.code.file.lines
    .slice(start - 1, signature.end)
    .some((line) => /[@[]deprecated/i.test(line));
  if (isHidden(member) || isDeprecated || kind === 'type' || ROUTINE_MEMBER.test(name)) return 0.02;
  const callers = users.filter(({ words }) => words.has(name)).length;
  return 0.12 + 0.75 * Math.sqrt(callers / (users.length + 2));
}

function importanceOf(
  top: MapSymbol,
  members: readonly MapSymbol[],
  users: readonly SymbolUser[],
  evidence: RankingInput,
): number {
  const { code, symbol } = top;
  const { entryPoints, reExported, mentionsOf, readmeWords } = evidence;
  const confirmed = sum(
    users,
    (user) => user.certainty * (entryPoints.has(user.code.file.path) ? ENTRY_POINT_USES : 1),
  );
  const elsewhere = mentionsOf && confirmed > 0 && isDistinctive(symbol.name) ? mentionsOf(symbol.name) / 4 : 0;
  const passedOn = reExported.has(code.file.path) && !isHidden(top) ? ENTRY_POINT_USES : 0;
  const uses = confirmed + elsewhere + passedOn + (entryPoints.has(code.file.path) ? 2 : 0.1);
  // Length counts too, because of two symbols that are used equally often, the longer one does more of the project's
  // work.
  const lines = Math.max(
    lengthOf(symbol),
    sum(members, (member) => lengthOf(member.symbol)),
  );
  const kind = symbol.kind === 'type' ? 0.7 : isType(symbol.kind) || isCallable(symbol.kind) ? 1 : 0.4;
  const readmeBoost = readmeWords.has(symbol.name) && /[A-Z_]/.test(symbol.name) ? README_FACTOR : 1;
  return (
    uses ** 0.6 *
    Math.log2(2 + Math.min(lines, 600)) *
    kind *
    readmeBoost *
    prominenceOf(code.file.path) *
    (isHidden(top) ? 0.4 : 1)
  );
}

function belongsOnMap({ symbol }: MapSymbol): boolean {
  if (['field', 'extension'].includes(symbol.kind) || (symbol.kind === 'module' && lengthOf(symbol) < 3)) return false;
  for (let outer: CodeSymbol | undefined = symbol; outer; outer = outer.parent) {
    if (isTest(outer) || (outer !== symbol && isCallable(outer.kind))) return false;
  }
  return symbol.kind !== 'constant' || symbol.parent === undefined || symbol.parent.kind === 'module';
}

function isHidden({ code, declaration, symbol }: MapSymbol): boolean {
  const { file } = code;
  const head = file.text.slice(
    file.lineStarts()[file.lineAt(declaration.name.startIndex) - 1],
    declaration.name.startIndex,
  );
  return (
    /^(?:#|_(?!_init__))/.test(symbol.name) ||
    /\b(?:private|internal)\b|\bpub\(/.test(head.slice(-200)) ||
    isUnexported(code, symbol.name) ||
    code.isPrivate(declaration)
  );
}
