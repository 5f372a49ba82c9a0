import { largest, sum } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import type { Chunk } from '../outline/chunks.ts';
import { containsLine, type LineRange } from '../outline/symbol.ts';
import { mentionsOfPath } from '../query/path-mentions.ts';
import { importanceOf, type Keyword, type Query } from '../query/query.ts';
import type { MeasuredChunk } from './measure-chunks.ts';
import type { RankedChunk, RankedFile, Ranking } from './retrieve.ts';

/** A range of lines that a search found. A lead becomes a claim if it is worth its tokens. */
export interface Lead extends Omit<Claim, 'score' | 'priority'> {
  /** The probability that the task needs these lines. */
  chance: number;
  /** The probability that the task needs their file. */
  fileChance: number;
  /** How closely the lines match the task's words. `linked` lines were found another way, and need not match. */
  match: 'none' | 'weak' | 'strong' | 'linked';
}

const WORDS_IN_REASON = 4;
/** When a task cites an example, as in "like zstd", lines that mention it become this many times as likely. */
const MENTION_BOOST = 12;
const SHORT_FUNCTION = 20;
const LICENCE = /copyright|licen[cs]e/i;

/**
 * Turns each ranked chunk into a lead. The models were fitted only on the lines that changes edited, so the adjustments
 * for questions and cited examples are made here.
 */
export function leadsOf({ query, files }: Ranking): Lead[] {
  const all = files.flatMap((file) =>
    file.chunks.map((chunk) => ({ file, chunk, found: wordsIn(chunk.match, query) })),
  );
  const rarityOf = (words: Keyword[]): number => sum(words, ({ rarity }) => rarity);
  const mostFound = largest(all, ({ found }) => rarityOf(found)) || 1;
  const leads = all.map(({ file, chunk, found }): Lead => {
    const { isQuestion } = query.wording;
    // If one document clearly answers a question, all of it is wanted, since its sections build on each other.
    const isGuide =
      isQuestion && file.opened.role === 'docs' && file.chance > 0.5 && file.opened.signals.nameInTask >= 0.5;
    // For a question, a chunk is weighted by the keywords that it has, because an answer tends to contain all of them.
    const coverage = isQuestion ? 0.05 + (rarityOf(found) / mostFound) ** 2 : 1;
    const odds = mentionsListedName(file, chunk, query) ? MENTION_BOOST : 1;
    return {
      file: file.opened.file,
      ...linesToShow(chunk.match.chunk, file, query),
      symbols: chunk.match.chunk.symbols.map(({ qualifiedName }) => qualifiedName),
      reason: reasonFor(chunk.match, file, query),
      chance: Math.max(chunk.chance * coverage * odds, isGuide ? file.chance / file.chunks.length : 0),
      fileChance: file.chance,
      match: isGuide ? 'linked' : closenessOf(found, chunk.match, file, query),
    };
  });
  const total = sum(leads, ({ chance }) => chance);
  return leads.map((lead) => ({ ...lead, chance: lead.chance / total }));
}

function wordsIn({ counts }: MeasuredChunk, { keywords }: Query): Keyword[] {
  const terms = new Set(Array.from(counts.keys(), ({ term }) => term));
  return terms.size === 0 ? [] : keywords.filter(({ term }) => terms.has(term));
}

function mentionsListedName(
  { opened }: RankedFile,
  { match: { chunk } }: RankedChunk,
  { namesToList }: Query,
): boolean {
  if (namesToList.length === 0) return false;
  const text = opened.file.lines.slice(chunk.start - 1, chunk.end).join('\n');
  return namesToList.some((name) => text.toLowerCase().includes(name.toLowerCase()));
}

/** Adjusts a chunk's range to skip a licence header, and to include the code that its doc comment documents. */
function linesToShow({ start, end, words, symbols }: Chunk, { opened }: RankedFile, { wording }: Query): LineRange {
  const documented = symbols.find(({ signature }) => signature.start === end + 1);
  const isShort = documented && documented.end - documented.signature.start < SHORT_FUNCTION;
  const last = documented ? (isShort ? documented.end : documented.signature.end) : end;
  const firstCode = start === 1 && opened.role !== 'docs' ? words.isCode.slice(0, end).indexOf(true) : -1;
  const header = opened.file.lines.slice(0, Math.max(firstCode, 0));
  const licenceEnd = header.findLastIndex((line) => LICENCE.test(line));
  if (licenceEnd < 0 || LICENCE.test(wording.title)) return { start, end: last };
  // A comment that follows the licence after a blank line describes the file, so it is kept.
  const blank = header.findIndex((line, at) => at > licenceEnd && line.trim() === '');
  return { start: (blank < 0 ? firstCode : blank + 1) + 1, end: last };
}

function closenessOf(found: Keyword[], { name }: MeasuredChunk, { opened }: RankedFile, query: Query): Lead['match'] {
  // An exact name is a strong match if no keyword is in the project. In "make add subtract", `add` is too common to be
  // a keyword, but it names a function.
  if (name.exact > 0 && query.keywords.every(({ files }) => files === 0)) return 'strong';
  if (found.length === 0) return opened.signals.nameInTask === 1 ? 'weak' : 'none';
  const isNamed = name.coverage >= 0.5 || opened.signals.nameInTask === 1;
  return found.length >= query.keywords.length * (isNamed ? 0.3 : 0.6) ? 'strong' : 'weak';
}

function reasonFor({ chunk, counts }: MeasuredChunk, { opened }: RankedFile, query: Query): string {
  const placed = mentionsOfPath(opened.file.path, query.pathMentions).find(
    ({ line }) => line && containsLine(chunk, line),
  );
  const defined = chunk.symbols.find(({ name }) => query.identifiers.has(name));
  const terms = [...counts.keys()].sort((a, b) => importanceOf(b) - importanceOf(a));
  const words = [...new Set(terms.map(({ word }) => word.slice(0, 40)))].slice(0, WORDS_IN_REASON);
  return [
    placed && `holds line ${placed.line}, which the task names`,
    defined && `defines ${defined.name}`,
    words.length > 0
      ? `matches ${words.join(', ')}`
      : `${chunk.imports > 0 ? 'imports' : 'part'} of a file that matches`,
    opened.signals.placed + opened.signals.isNamed > 0 && 'the task names its file',
    opened.signals.votes > 0.5 && 'similar commits changed its file',
  ]
    .filter(Boolean)
    .join('; ');
}
