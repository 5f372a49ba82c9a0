import { compareText, groupBy, largest, once } from '../base/index.ts';
import type { Candidate, Offer } from '../context/index.ts';
import { needsConverting } from '../convert/index.ts';
import type { Redactor } from '../redact/index.ts';
import type { ScoreParts } from '../search/index.ts';
import { convertedLabel } from './files/converted.ts';
import { isNotebook } from './files/notebook.ts';
import { languageOf } from './outline/languages.ts';
import type { LineRange } from './outline/symbol.ts';
import type { SourceFile } from './source-file.ts';

/** A range of lines that should go into the packet. Where claims overlap, each line goes to the strongest claim. */
export interface Claim extends LineRange {
  file: SourceFile;
  /** How relevant the lines are, from 0 to 1. The packet lists files and items in order of score. */
  score: number;
  /** The order in which claims get the budget, from 0 to 1, highest first. Defaults to the score. */
  priority?: number;
  parts?: ScoreParts;
  reason: string;
  symbols: readonly string[];
  required?: boolean;
  named?: boolean;
}

/** A run of lines that belongs to one claim after overlaps are resolved. */
interface Piece extends LineRange {
  claim: Claim;
}

const MAX_SYMBOLS = 12;

const offeredPieces = new WeakMap<Candidate, Piece>();

/** Returns the claim behind a candidate that `offerClaims` made, so that a caller can trim it and offer it again. */
export function claimOfCandidate(candidate: Candidate): Claim | undefined {
  const piece = offeredPieces.get(candidate);
  return piece && { ...piece.claim, start: piece.start, end: piece.end };
}

const strongestFirst = (a: Claim, b: Claim): number =>
  Number(b.required ?? false) - Number(a.required ?? false) ||
  (b.priority ?? b.score) - (a.priority ?? a.score) ||
  compareText(a.file.path, b.file.path) ||
  a.start - b.start;

/** Turns claims into candidates that never overlap, with a function that merges adjacent candidates. */
export function offerClaims(
  claims: readonly Claim[],
  redact: Redactor,
  notes: ReadonlyMap<SourceFile, string[]> = new Map(),
): Pick<Offer, 'candidates' | 'merge'> {
  const pieceOf = new Map<Candidate, Piece>();
  for (const [file, own] of groupBy(claims.toSorted(strongestFirst), (claim) => claim.file)) {
    const ofFile = { order: -largest(own, ({ score }) => score), notes: notes.get(file) };
    for (const [position, piece] of partition(file, own).entries()) {
      if (piece) pieceOf.set(candidateOf(piece, redact, { ...ofFile, position }), piece);
    }
  }
  for (const [candidate, piece] of pieceOf) offeredPieces.set(candidate, piece);
  return {
    candidates: [...pieceOf].sort(([, a], [, b]) => strongestFirst(a.claim, b.claim)).map(([candidate]) => candidate),
    merge: (run) => candidateOf(joinPieces(run.flatMap((candidate) => pieceOf.get(candidate) ?? [])), redact),
  };
}

/** Splits a file into pieces, in line order. Each stretch of unclaimed lines appears as undefined. */
function partition({ lines }: SourceFile, strongestFirst: readonly Claim[]): (Piece | undefined)[] {
  const owners = new Array<Claim | undefined>(Math.max(lines.length, 1));
  for (const claim of strongestFirst.toReversed()) owners.fill(claim, claim.start - 1, claim.end);
  const pieces: (Piece | undefined)[] = [];
  for (const [index, claim] of owners.entries()) {
    const last = pieces.at(-1);
    // A blank line does not start a new piece, and does not separate two pieces.
    if (last && (claim === last.claim || !lines[index]?.trim())) last.end = index + 1;
    else if (claim) pieces.push({ claim, start: index + 1, end: index + 1 });
    else if (last) pieces.push(undefined);
  }
  return pieces;
}

function joinPieces(run: readonly Piece[]): Piece {
  const { claim, start, end } = run.reduce((all, next) => ({
    claim: all.claim.required || (!next.claim.required && all.claim.score >= next.claim.score) ? all.claim : next.claim,
    start: all.start,
    end: next.end,
  }));
  const symbols = [...new Set(run.flatMap((piece) => piece.claim.symbols))];
  const { lines } = claim.file;
  let [first, last] = [start, end];
  // Blank lines at either end are trimmed, unless the whole file is required.
  if (!(claim.required && claim.start === 1 && claim.end >= lines.length)) {
    while (first < last && !lines[first - 1]?.trim()) first++;
    while (last > first && !lines[last - 1]?.trim()) last--;
  }
  return { claim: { ...claim, symbols }, start: first, end: last };
}

function candidateOf(
  { claim, start, end }: Piece,
  redact: Redactor,
  { position = 0, order = 0, notes = [] }: { position?: number; order?: number; notes?: string[] } = {},
): Candidate {
  const { file, score, reason, symbols, required = false, named = false } = claim;
  const { path } = file;
  // The text is computed lazily. Most candidates are never read, so their files need no scan for secrets.
  const text = once(() => file.maskedText(redact, { start, end }));
  const label = needsConverting(path)
    ? convertedLabel(file.lines, start, end)
    : isNotebook(path)
      ? ' (cells without outputs)'
      : '';
  return {
    kind: 'code',
    trust: 'agent',
    heading: `${path}:${start}-${end}${label}`,
    language: isNotebook(path) ? '' : languageOf(path),
    get text() {
      return text();
    },
    score,
    signals: claim.parts,
    reason,
    required,
    named,
    origin: { path, startLine: start, endLine: end, symbols: symbols.slice(0, MAX_SYMBOLS) },
    references: [`file:${path}`],
    group: { key: path, position, order },
    covers: `file:${path}`,
    notes,
  };
}
