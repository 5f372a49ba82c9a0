import { largest, memoize, splitWords, sum, termsOfWord, termWeight } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import { cutIntoChunks } from '../outline/chunks.ts';
import { type CodeSymbol, holds, type LineRange } from '../outline/symbol.ts';
import type { SourceFile } from '../source-file.ts';
import { T } from '../tune.ts';
import { placesIn, type Query, type QueryTerm } from './query.ts';
import type { RankedFile } from './rank-files.ts';

export interface OpenedFile extends RankedFile {
  file: SourceFile;
  symbols: readonly CodeSymbol[];
}

/** A chunk and what it has of the task. */
interface Match extends LineRange {
  home: OpenedFile;
  symbols: CodeSymbol[];
  words: number;
  counts: Map<QueryTerm, number>;
  /** One of the task's words that has each term. */
  body: number;
  names: number;
}

export function rankChunks(query: Query, files: readonly OpenedFile[]): Claim[] {
  const byTerm = new Map(query.terms.map((term) => [term.term, term]));
  const hitsOf = memoize((word: string) => termsOfWord(word).flatMap((term) => byTerm.get(term) ?? []), 200_000);
  const byFile = files.map((home) =>
    cutIntoChunks(home.file.lines, home.symbols).map((range): Match => {
      const words = splitWords(home.file.lines.slice(range.start - 1, range.end).join('\n'));
      const counts = new Map<QueryTerm, number>();
      for (const word of words) for (const term of hitsOf(word)) counts.set(term, (counts.get(term) ?? 0) + 1);
      const symbols = home.symbols.filter(({ start, end }) => start <= range.end && range.start <= end);
      const inNames = new Set(symbols.flatMap(({ name }) => splitWords(name).flatMap(hitsOf)));
      return {
        ...range,
        home,
        symbols,
        words: words.length,
        counts,
        body: 0,
        names: sum(inNames, (t) => t.stress * t.rarity),
      };
    }),
  );
  const all = byFile.flat();
  const averageWords = sum(all, ({ words }) => words) / all.length || 1;
  const df = new Map<QueryTerm, number>();
  for (const m of all) for (const t of m.counts.keys()) df.set(t, (df.get(t) ?? 0) + 1);
  const rar = (t: QueryTerm) =>
    t.rarity * (1 - T.localIdf) +
    T.localIdf * Math.log(1 + (all.length - (df.get(t) ?? 0) + 0.5) / ((df.get(t) ?? 0) + 0.5));
  for (const match of all) {
    match.body = sum(
      match.counts,
      ([term, count]) =>
        term.stress * rar(term) * termWeight(count, match.words / averageWords, { k1: T.ck1, b: T.cb }),
    );
  }
  const bestBody = largest(all, (m) => m.body * m.home.prior) || 1;
  const bestNames = largest(all, (m) => m.names * m.home.prior) || 1;

  const claims = byFile.flatMap((matches) => {
    const own = matches.map((m) => {
      const defines = m.symbols.some(
        (s) => query.identifiers.has(s.name) && (s.end - s.start < T.defLen || holds(m, s.signature.start)),
      );
      const framed = placesIn(m.home.path, query).some(({ line }) => line !== undefined && holds(m, line));
      return m.body / bestBody + (T.names * m.names) / bestNames + (defines ? T.defines : 0) + (framed ? T.frame : 0);
    });
    const bestOwn = largest(own, (x) => x);
    return matches.map((m, at): Claim => {
      const neighbour = Math.max(own[at - 1] ?? 0, own[at + 1] ?? 0);
      const text = m.home.file.lines.slice(m.start - 1, m.end);
      const isImports = text.filter((l) => /^(import|from .* import|use |using |#include|require)/.test(l)).length > 0;
      const comment = text.filter((l) => /^\s*(\/\/|\/?\*|#)/.test(l)).length / text.length;
      const raw =
        (own[at] ?? 0) * (1 - T.comment * comment) +
        T.neighbour * neighbour +
        T.file * m.home.match ** T.filePow +
        T.best * bestOwn +
        (isImports ? T.imports * m.home.match ** 3 : 0);
      const score = (raw * m.home.prior) / (m.words + 10) ** T.len;
      return {
        file: m.home.file,
        start: m.start,
        end: m.end,
        score,
        reason: 'matches',
        symbols: m.symbols.map((s) => s.qualifiedName),
      };
    });
  });
  const top = largest(claims, ({ score }) => score) || 1;
  return claims.map((claim) => ({ ...claim, score: claim.score / top }));
}
