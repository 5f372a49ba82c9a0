/** An unquoted value is a literal in a config file and an expression in a program, and the text does not say which it is. */
import { mentionsSecret } from './harmless-values.ts';
import { type Literal, literalAt, percentDecoded, readWord } from './literals.ts';
import { anyOf, BLANKS, behind, ESCAPED_LINE_BREAK, isAt, matchAt, raw, sticky } from './patterns.ts';
import { looksRandom, readsAsWords } from './randomness.ts';
import type { Range } from './types.ts';

/** `data` is certainly literal, a `line` could be config or code, and the rest is most likely `code`. */
type Setting = 'data' | 'line' | 'code';

const STARTS_LINE = behind(raw`(?:^|[\n\r\ufeff]|${ESCAPED_LINE_BREAK})[ \t#;>+"-]{0,80}(?:export )?`);
const LINE_END = anyOf(`${BLANKS}${anyOf('$', raw`[\r\n]`, ESCAPED_LINE_BREAK)}`, raw`[ \t]{1,40}#`);
const ENDS_LINE = sticky(LINE_END);
const MORE_WORDS = sticky(raw`(?: (?!-)[\p{L}\d!-]{1,30}){2,23}(?=${LINE_END})`, 'u');
const IN_QUERY = behind('[?&]|&amp;');
const IN_CONNECTION_STRING = behind('; ?');
const NEXT_SETTING = /;(?=$|[A-Za-z][A-Za-z ]{2,30}=|(?:User|Initial|Data|Integrated|Persist|Connect(?:ion)?)$)/;
const NEXT_PARAMETER = /&(?:amp;)?[a-z_]{2,30}=/;
const NEXT_FIELD = /[,;}]+[\w$.]{1,40}[:=(]/;
const TRAILING_PUNCTUATION = /[,;:.)\]}]{1,8}$/;

const IDENTIFIER = raw`[A-Za-z_$][\w$]*`;
const MEMBER = raw`(?:[?!]?\.|->|::)${IDENTIFIER}`;
const EXPRESSION = new RegExp(
  raw`^[&*!@:([{-]{0,3}(${IDENTIFIER}((?:${MEMBER})*))(?:[?!]?$|(?:\?\.|[?!])?([([<{,;)|]))`,
);
const SIZED_TYPE =
  /^(?:[ui]|u?int|float|bytes?|base|sha|md|utf|aes|arg|param|val|value|str|var|tmp|[a-z])\d{1,3}(?:array|string)?$/i;
const NEIGHBOURHOOD = 600;

const cutAt = (word: string, boundary: RegExp): string => word.slice(0, boundary.exec(word)?.index);

/** A variable is declared or used somewhere near; a password is written once. */
function isUsedNearby(text: string, { start, end, text: word }: Literal): boolean {
  const around = `${text.slice(Math.max(0, start - NEIGHBOURHOOD), start)} ${text.slice(end, end + NEIGHBOURHOOD)}`;
  for (let at = around.indexOf(word); at >= 0; at = around.indexOf(word, at + word.length)) {
    const isWholeWord = !/\w/.test(around.charAt(at - 1));
    if (isWholeWord && /^(?: :?= |[,).[]|: [A-Za-z])/.test(around.slice(at + word.length, at + word.length + 4)))
      return true;
  }
  return false;
}

function isCode(text: string, value: Literal, setting: Setting): boolean {
  const [, path, members, opening] = EXPRESSION.exec(value.text) ?? [];
  if (path === undefined) return setting === 'code' && !(/\p{L}/u.test(value.text) && /^[^([{/]/.test(value.text));
  if (opening)
    return setting === 'data'
      ? readsAsWords(path) && /[([]/.test(opening)
      : !looksRandom(value.text, 12) || readsAsWords(path) || setting === 'code';
  if (looksRandom(value.text, setting === 'code' ? 16 : 12) && !mentionsSecret(path)) return false;
  const hasDigit = /\d/.test(path);
  if (members) return setting !== 'data' || !hasDigit || mentionsSecret(path);
  if (setting === 'data') return false;
  if (SIZED_TYPE.test(path) || (mentionsSecret(path) && !/\d\d$/.test(path)) || /^[A-Z0-9]*_[A-Z0-9_]*$/.test(path))
    return true;
  if (!hasDigit && (setting === 'code' || !/^[a-z]+$/.test(value.text))) return true;
  return isUsedNearby(text, value);
}

/** The value after `name=` or `name:`, unless it is an expression. */
export function readBareValue(text: string, name: Range, at: number): Literal | undefined {
  const word = readWord(text, at)?.text;
  if (word === undefined) return undefined;
  const nameText = text.slice(name.start, name.end);
  const isTight = at === name.end + 1 && text[name.end] === '=';
  const startsLine = isAt(STARTS_LINE, text, name.start);
  const isMember = /^(?:this|self)\./.test(nameText);
  const isVariable = nameText === nameText.toUpperCase() || nameText.startsWith('-');

  const moreWords =
    startsLine && (isTight ? /^\p{Ll}+$/u : /^[\p{L}\d]+$/u).test(word)
      ? matchAt(MORE_WORDS, text, at + word.length)?.[0]
      : undefined;
  if (moreWords && !isMember && (isVariable || /^\p{Ll}/u.test(word))) {
    return /\b(?:if|or|and|is|in|as|not|new|await)\b/.test(word + moreWords)
      ? undefined
      : literalAt(at, word + moreWords);
  }

  const fillsLine = startsLine && !isMember && isAt(ENDS_LINE, text, at + word.length) && !/[,;]$/.test(word);
  const [setting, valueText] =
    isTight && !isMember ? readTight(text, name, word, fillsLine, isVariable) : readSpaced(word, fillsLine);
  const value = literalAt(at, valueText);
  if (valueText === '' || isCode(text, value, setting)) return undefined;
  return isAt(IN_QUERY, text, name.start) ? { ...value, text: percentDecoded(valueText) } : value;
}

function readSpaced(word: string, fillsLine: boolean): [Setting, string] {
  return fillsLine ? ['line', word] : ['code', cutAt(cutAt(word, NEXT_FIELD), TRAILING_PUNCTUATION)];
}

function readTight(
  text: string,
  name: Range,
  word: string,
  fillsLine: boolean,
  isVariable: boolean,
): [Setting, string] {
  if (isAt(IN_QUERY, text, name.start)) return ['data', cutAt(cutAt(word, /&/), TRAILING_PUNCTUATION)];
  if (fillsLine && isVariable) return ['data', word];
  const [setting, parameter] = [cutAt(word, NEXT_SETTING), cutAt(word, NEXT_PARAMETER)];
  if (setting !== word || isAt(IN_CONNECTION_STRING, text, name.start)) return ['data', setting];
  if (parameter !== word) return ['data', parameter];
  if (fillsLine) return [/^[a-z_]+$|^\w+\)+:?$/.test(word) ? 'line' : 'data', word];
  const trimmed = cutAt(cutAt(word, NEXT_FIELD), TRAILING_PUNCTUATION);
  const isArgument = /[,)]/.test(word.slice(trimmed.length)) && !isVariable;
  return [isArgument ? 'code' : 'data', trimmed];
}
