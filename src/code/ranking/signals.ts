import { largest, sum } from '../../base/index.ts';
import { type CodeSymbol, isType, lengthOf } from '../outline/symbol.ts';
import { mentionsOfPath } from '../query/path-mentions.ts';
import type { Query } from '../query/query.ts';
import { isTest } from './file-role.ts';
import type { MeasuredChunk, OpenedFile } from './measure-chunks.ts';

/** The scores that are compared between chunks. They are described in measure-chunks.ts and match-chunks.ts. */
const SCORES = {
  text: (one) => one.text,
  title: (one) => one.title,
  focus: (one) => one.focus,
  code: (one) => one.code,
  standsOut: (one) => one.standsOut,
  identifiers: (one) => one.identifiers,
  pairs: (one) => one.pairs,
  phrases: (one) => one.phrases,
  bestLine: (one) => one.bestLine,
  inName: (one) => one.name.weight,
  titleInName: (one) => one.name.titleWeight,
  partialName: (one) => one.name.partial,
  exactName: (one) => one.name.exact,
  inOwner: (one) => one.owner.weight,
  exactOwner: (one) => one.owner.exact,
} satisfies Record<string, (chunk: MeasuredChunk) => number>;

type Scores = Record<keyof typeof SCORES, number>;

const SCORE_NAMES = Object.keys(SCORES) as (keyof Scores)[];
const FAR_LINES = 1000;

function bestScores(chunks: readonly MeasuredChunk[], isWeighted: boolean): Scores {
  const bestOf = (name: keyof Scores) => largest(chunks, (one) => SCORES[name](one) * (isWeighted ? one.weight : 1));
  return Object.fromEntries(SCORE_NAMES.map((name) => [name, bestOf(name)])) as Scores;
}

const share = (amount: number, best: number): number => (best > 0 ? amount / best : 0);

/** Turns measured chunks into the signals of the file model and of the chunk model. */
export function signalReader(query: Query, files: readonly OpenedFile[], byFile: readonly MeasuredChunk[][]) {
  const overall = bestScores(byFile.flat(), true);
  const titleWeight = sum(query.terms, ({ titleEmphasis, rarity }) => titleEmphasis * rarity);
  const titleCoverageOf = ({ counts }: MeasuredChunk): number =>
    share(
      sum(counts.keys(), ({ titleEmphasis, rarity }) => titleEmphasis * rarity),
      titleWeight,
    );
  // The length is coarse on purpose. With an exact length, the trees could memorise the tasks that they were fitted on.
  const taskLength = Number(query.terms.length >= 12) + Number(query.terms.length >= 40);
  const asksForAddition = Number(query.wording.asksForAddition);

  function ofFile(index: number, { signals, logOdds, weight }: OpenedFile) {
    const chunks = byFile[index] ?? [];
    const best = bestScores(chunks, true);
    const inProduct = chunks.filter(({ chunk }) => chunk.codeLines > 0 && !chunk.symbols.some(isTest));
    const relative = (one: MeasuredChunk, name: 'text' | 'title') => share(one[name] * weight, overall[name]);
    return {
      ...signals,
      taskLength,
      asksForAddition,
      shortlistOdds: logOdds - (files[0]?.logOdds ?? 0),
      bestText: share(best.text, overall.text),
      bestTitle: share(best.title, overall.title),
      bestFocus: share(best.focus, overall.focus),
      bestCode: share(best.code, overall.code),
      bestIdentifiers: share(best.identifiers, overall.identifiers),
      bestPairs: share(best.pairs, overall.pairs),
      bestPhrases: share(best.phrases, overall.phrases + 10),
      bestLine: share(best.bestLine, overall.bestLine),
      bestInName: share(best.inName, overall.inName),
      bestTitleInName: share(best.titleInName, overall.titleInName),
      bestPartialName: share(best.partialName, overall.partialName),
      bestExactName: share(best.exactName, overall.exactName + 2),
      bestExactOwner: share(best.exactOwner, overall.exactOwner + 2),
      bestTitleCoverage: largest(chunks, titleCoverageOf),
      bestProductText: largest(inProduct, (one) => relative(one, 'text')),
      bestProductTitle: largest(inProduct, (one) => relative(one, 'title')),
      goodChunks: Math.log1p(sum(chunks, (one) => relative(one, 'text') ** 3)),
      longestQuote: Math.log1p(largest(chunks, (one) => one.longestQuote)),
      usedByBest: largest(chunks, (one) => one.usedByBest),
      usesBest: largest(chunks, (one) => one.usesBest),
      branches: Math.log1p(sum(inProduct, ({ chunk }) => chunk.branches)),
    };
  }

  function ofChunks(index: number, { file, weight }: OpenedFile) {
    const chunks = byFile[index] ?? [];
    const best = bestScores(chunks, false);
    const texts = chunks.map((one) => share(one.text, best.text));
    const ranks = new Map(chunks.toSorted((a, b) => b.text - a.text).map((one, rank) => [one, rank]));
    const bestAt = texts.indexOf(1);
    const placed = mentionsOfPath(file.path, query.pathMentions).flatMap(({ line }) => line ?? []);
    // A long function, its doc comment and its class span several chunks, and a match in one is evidence for the
    // others.
    const inSymbol = new Map<CodeSymbol | undefined, { text: number; title: number }>();
    for (const { chunk, text, title } of chunks) {
      for (const symbol of chunk.symbols.flatMap((own) => (own.parent ? [own, own.parent] : own))) {
        const known = inSymbol.get(symbol) ?? { text, title };
        inSymbol.set(symbol, { text: Math.max(known.text, text), title: Math.max(known.title, title) });
      }
    }
    return chunks.map((one, at) => {
      const { chunk, name, owner } = one;
      const inFile = (amount: keyof Scores, prior = 0) => share(SCORES[amount](one), best[amount] + prior);
      const inAll = (amount: keyof Scores, prior = 0) => share(SCORES[amount](one) * weight, overall[amount] + prior);
      const ofSymbols = (amount: 'text' | 'title') =>
        share(
          Math.max(
            one[amount],
            largest(chunk.symbols, (own) => inSymbol.get(own)?.[amount] ?? 0),
          ),
          best[amount],
        );
      const [before, after] = [chunks[at - 1], chunks[at + 1]];
      const distance = placed.reduce(
        (least, line) => Math.min(least, Math.max(0, chunk.start - line, line - chunk.end)),
        FAR_LINES,
      );
      return {
        taskLength,
        asksForAddition,
        text: inFile('text'),
        title: inFile('title'),
        focus: inFile('focus'),
        code: inFile('code'),
        standsOut: inFile('standsOut'),
        identifiers: inFile('identifiers', 1),
        pairs: inFile('pairs', 2),
        phrases: inFile('phrases', 10),
        bestLine: inFile('bestLine'),
        inName: inFile('inName', 1),
        titleInName: inFile('titleInName', 1),
        partialName: inFile('partialName', 1),
        exactName: inFile('exactName', 2),
        inOwner: inFile('inOwner', 1),
        exactOwner: inFile('exactOwner', 2),
        textOverall: inAll('text'),
        titleOverall: inAll('title'),
        exactNameOverall: inAll('exactName', 2),
        rank: Math.log1p(ranks.get(one) ?? 0),
        titleCoverage: titleCoverageOf(one),
        nameCoverage: name.coverage,
        ownerCoverage: owner.coverage,
        longestQuote: Math.log1p(one.longestQuote),
        symbolText: ofSymbols('text'),
        symbolTitle: ofSymbols('title'),
        ownerText: share(
          largest(chunk.symbols, ({ parent }) => inSymbol.get(parent)?.text ?? 0),
          best.text,
        ),
        textBefore: texts[at - 1] ?? 0,
        textAfter: texts[at + 1] ?? 0,
        nameBefore: share(before?.name.titleWeight ?? 0, best.titleInName + 1),
        nameAfter: share(after?.name.titleWeight ?? 0, best.titleInName + 1),
        fromBest: Math.log1p(Math.abs(at - bestAt)),
        usedByBest: one.usedByBest,
        usesBest: one.usesBest,
        nearPlace: 1 - Math.log1p(distance) / Math.log1p(FAR_LINES),
        imports: Math.log1p(chunk.imports),
        codeLines: Math.log1p(chunk.codeLines),
        codeShare: chunk.codeLines / lengthOf(chunk),
        branches: Math.log1p(chunk.branches),
        size: Math.log(chunk.characters + 80),
        isType: Number(chunk.symbols.some(({ kind }) => isType(kind))),
        isConstructor: Number(
          chunk.symbols.some(({ name, kind }) => kind === 'constructor' || /^(new|default|New\w*)$/.test(name)),
        ),
        symbols: Math.log1p(chunk.symbols.length),
        position: at / chunks.length,
        isFirst: Number(at === 0),
        /**
         * Marks the last chunk of a type or file, because new members and functions are mostly added after the last
         * one.
         */
        endsOwner: Number(!after || chunk.symbols.some(({ parent }) => parent && parent.end <= chunk.end)),
        startsOwner: Number(after?.chunk.symbols.some(({ parent }) => parent && parent.start >= chunk.start) ?? false),
        isTest: Number(chunk.symbols.some(isTest) && !query.wording.roles.has('test')),
        isBeforeTests: Number(!chunk.symbols.some(isTest) && (after?.chunk.symbols.some(isTest) ?? false)),
        chunksInFile: Math.log(chunks.length),
      };
    });
  }

  return { ofFile, ofChunks };
}
