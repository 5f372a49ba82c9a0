import { groupBy, largest } from '../../base/index.ts';
import { looksLikeCode } from './code-lines.ts';

const MAX_CHARACTERS = 2500;
const MAX_LINES = 50;

const REFUSAL =
  /^(sorry|unfortunately|apologies|my apologies)\b|\bas an ai\b|\bI(['’]m| am) (sorry|afraid|unable|not (able|sure)|an? (ai|language))|\bI (can(not|['’]t)|could(n['’]t| not)|do(n['’]t| not)|won['’]t|apologi[sz]e|need|will|would)\b|\bI['’](ll|d|ve) |\b(please|(could|can) you) (provide|share|paste|clarify)\b/i;
/** Matches a heading that doc comments do not use, which must come from the prompt or from an essay. */
const FOREIGN_HEADING =
  /^#{1,6} (?!(Errors|Panics|Safety|Cancel safety|Examples?|Arguments|Parameters|Returns|Notes?)$)/m;
const ECHO =
  /^(task|instructions?|system|user|assistant):|^(write|add|generate) (a|an|the|one) (\w+ ){0,2}(docstring|doc comment|jsdoc|javadoc|documentation comment)\b|^you are (a|an) |\b(reply|answer|respond) with (only|just|the doc)|<\|\w+\|>|\[\/?INST\]/im;
const FILLER_TEXT =
  /^\W*(todo|tbd|fixme|n\/a|none|null|undefined|no doc\w*|(your )?(docstring|description|summary)( goes)?( here)?)\W*$/i;
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{2}/u;

/** Returns why a text is not a doc, or undefined if it reads like one. It does not check that the text is true. */
export function whyNotADoc(doc: string): string | undefined {
  if (!doc) return 'it is empty';
  const lines = doc.split('\n').filter((line) => line.trim());
  if (doc.length > MAX_CHARACTERS || lines.length > MAX_LINES) return 'it is far too long';
  if (REFUSAL.test(doc)) return 'it is a refusal, an apology or talk about the request';
  if (FOREIGN_HEADING.test(doc) || ECHO.test(doc)) return 'it echoes the prompt';
  if (isCode(lines)) return 'it is only code';
  const words = doc.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  if (isRepetitive(doc, words)) return 'it repeats itself';
  const hasWords = words.filter((word) => /\p{L}/u.test(word)).length >= 2 || UNSPACED_SCRIPT.test(doc);
  return hasWords && !FILLER_TEXT.test(doc) ? undefined : 'it says nothing';
}

function isCode(lines: readonly string[]): boolean {
  const example = lines.findIndex((line) => /^\s*(@example|Examples?:|```)/.test(line));
  const prose = example > 0 ? lines.slice(0, example) : lines;
  return looksLikeCode(prose[0] ?? '') || prose.filter(looksLikeCode).length * 3 > prose.length;
}

function isRepetitive(doc: string, words: readonly string[]): boolean {
  if (/(\S{1,20}?)\1{7}/u.test(doc.replace(/[-=]{3,}|\d+/g, ' '))) return true;
  const sentences = doc.split(/(?<=[.!?。])\s+|\n/).filter((one) => one.trim().split(' ').length >= 3);
  if (largest(groupBy(sentences, (one) => one.trim()).values(), (same) => same.length) >= 3) return true;
  const triples = words.slice(2).map((word, at) => `${words[at]} ${words[at + 1]} ${word}`);
  return triples.length >= 4 && new Set(triples).size * 2 <= triples.length;
}
