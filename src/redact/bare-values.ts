/**
 * Reads unquoted values. Such a value is a literal in a config file but an expression in a program, and only its
 * context shows which.
 */
import { mentionsSecret } from './harmless-values.ts';
import { type Literal, literalAt, percentDecoded, readWord } from './literals.ts';
import { anyOf, BLANKS, behind, ESCAPED_LINE_BREAK, isAt, listOf, matchAt, raw, sticky } from './patterns.ts';
import { hasErraticCase, looksRandom, readsAsWords } from './randomness.ts';
import type { TextRange } from './types.ts';

/**
 * The context of a value: in `data` it is certainly a literal, a `line` could be config or code, and anything else is
 * most likely `code`.
 */
type ValueContext = 'data' | 'line' | 'code';

const STARTS_LINE = behind(raw`(?:^|[\n\r\ufeff]|${ESCAPED_LINE_BREAK})[ \t#;>+"-]{0,80}(?:export )?`);
const LINE_END = anyOf(`${BLANKS}${anyOf('$', raw`[\r\n]`, ESCAPED_LINE_BREAK)}`, raw`[ \t]{1,40}#`);
const ENDS_LINE = sticky(LINE_END);
const MORE_WORDS = sticky(raw`(?: (?!-)[\p{L}\d!-]{1,30}){2,23}(?=${LINE_END})`, 'u');
const IN_QUERY = behind('[?&]|&amp;');
const IN_CONNECTION_STRING = behind('; ?');
const NEXT_SETTING = /;(?=$|[A-Za-z][A-Za-z ]{2,30}=|(?:User|Initial|Data|Integrated|Persist|Connect(?:ion)?)$)/;
const NEXT_PARAMETER = /&(?:amp;)?[a-z_]{2,30}=/;
const NEXT_FIELD = /[,;}]+[\w$.]{1,40}[:=(]/;
const OPENS_LIST = /^\[.*,$/;
const TRAILING_PUNCTUATION = /[,;:.)\]}]{1,8}$/;

const IDENTIFIER = raw`[A-Za-z_$][\w$]*`;
const MEMBER = raw`(?:[?!]?\.|->|::)#?${IDENTIFIER}`;
const EXPRESSION = new RegExp(
  raw`^[&*!@:([{-]{0,3}(${IDENTIFIER}((?:${MEMBER})*))(?:[?!]?$|(?:\?\.|[?!])?([([<{,;)|]))`,
);
const SIZED_STEM = anyOf(...listOf('u?int float bytes? base sha md utf aes arg param val value str var tmp [a-z]'));
const TYPE_OR_NUMBERED_VARIABLE = new RegExp(raw`^${SIZED_STEM}\d{1,3}(?:array|string)?$`, 'i');
const CONSTANT = /^[A-Z0-9]*_[A-Z0-9_]*$/;
const DIGITS_AS_IN_PASSWORDS = /\d\d$|[a-z]\d[a-z]|^[A-Z].*\d$/;
const NOT_AN_OPERAND = /^[^([{/].*\p{L}|^\p{L}|^\d{6,20}$/u;
const CMDLET = /^(?:Get|Read|New|Convert(?:To|From)|Import|Invoke)-[A-Z][A-Za-z]+$/;
/**
 * Matches capitalised words with a number, such as `Blue Moon 42!`. In a sentence, only the first word is capitalised.
 */
const NAME_WITH_NUMBER = /^(?=.*\d)[\p{Lu}\d]\S*(?: [\p{Lu}\d]\S*)+$/u;
const KEYWORD = /\b(?:if|or|and|is|in|as|not|new|await)\b/;
const PLAIN_WORD_OR_LAST_ARGUMENT = /^[a-z_]+$|^\w+\)+:?$/;
const NEIGHBOURHOOD = 600;

/** How an assignment is laid out in its line. */
interface LineLayout {
  startsLine: boolean;
  fillsLine: boolean;
  /** Whether the assignment is written `name=value`, without spaces. */
  isTight: boolean;
  /** Whether the name is an environment variable or a flag. */
  isVariable: boolean;
}

const cutAt = (word: string, boundary: RegExp): string => word.slice(0, boundary.exec(word)?.index);
const withinList = (word: string): string => cutAt(cutAt(word, NEXT_FIELD), TRAILING_PUNCTUATION);

/** Checks whether a word is assigned to, or listed as a parameter, near where it is used. */
function isDeclaredNearby(text: string, { start, end, text: word }: Literal): boolean {
  const around = `${text.slice(Math.max(0, start - NEIGHBOURHOOD), start)} ${text.slice(end, end + NEIGHBOURHOOD)}`;
  for (let at = around.indexOf(word); at >= 0; at = around.indexOf(word, at + word.length)) {
    const before = around.slice(Math.max(0, at - 2), at);
    const after = around.slice(at + word.length, at + word.length + 4);
    const isAssigned = !/\w$/.test(before) && /^ :?= /.test(after);
    const isParameter = /\($|, $/.test(before) && /^[,):=]/.test(after);
    if (isAssigned || isParameter) return true;
  }
  return false;
}

function isVariableName(text: string, value: Literal, context: ValueContext): boolean {
  const word = value.text.replace(/[?!]$/, '');
  if (TYPE_OR_NUMBERED_VARIABLE.test(word) || CONSTANT.test(word)) return true;
  if (mentionsSecret(word) && !DIGITS_AS_IN_PASSWORDS.test(word)) return true;
  const couldBePassword =
    /\d/.test(word) || (context === 'line' && (/^[a-z]+$/.test(value.text) || hasErraticCase(word)));
  return !couldBePassword || isDeclaredNearby(text, value);
}

/** Checks whether a bracket closes one of another kind, which never happens in an expression. */
function hasCrossedBrackets(word: string): boolean {
  const open: number[] = [];
  for (const character of word) {
    if ('([{'.includes(character)) open.push('([{'.indexOf(character));
    else if (')]}'.includes(character) && open.length > 0 && open.pop() !== ')]}'.indexOf(character)) return true;
  }
  return false;
}

function isCode(text: string, value: Literal, context: ValueContext): boolean {
  if (CMDLET.test(value.text)) return true;
  if (hasCrossedBrackets(value.text)) return false;
  const [, path, members, opening] = EXPRESSION.exec(value.text) ?? [];
  if (path === undefined) return context === 'code' && !NOT_AN_OPERAND.test(value.text) && !looksRandom(value.text, 32);
  if (opening && context === 'data') return readsAsWords(path) && /[([]/.test(opening);
  if (opening) return context === 'code' || readsAsWords(path) || !looksRandom(value.text, 12);
  if (looksRandom(value.text, mentionsSecret(path) ? 32 : 12)) return false;
  if (members) return context !== 'data' || !/\d/.test(path) || mentionsSecret(path);
  return context !== 'data' && isVariableName(text, value, context);
}

function layoutOf(text: string, name: TextRange, word: Literal): LineLayout {
  const nameText = text.slice(name.start, name.end);
  const isMember = /^(?:this|self)\./.test(nameText);
  const startsLine = !isMember && isAt(STARTS_LINE, text, name.start);
  return {
    startsLine,
    fillsLine: startsLine && isAt(ENDS_LINE, text, word.end) && !/[,;]$/.test(word.text),
    isTight: !isMember && word.start === name.end + 1 && text[name.end] === '=',
    isVariable: nameText === nameText.toUpperCase() || nameText.startsWith('-'),
  };
}

/**
 * Reads a passphrase of three or more words that fill the line. Words after an assignment such as `NAME=x1` are not
 * read, because they are more likely the command that receives the variable.
 */
function readPassphrase(text: string, first: Literal, { startsLine, isTight }: LineLayout): Literal | undefined {
  const more = startsLine ? matchAt(MORE_WORDS, text, first.end)?.[0] : undefined;
  if (!more) return undefined;
  const words = first.text + more;
  const isLowerCase = (isTight ? /^\p{Ll}+$/u : /^\p{Ll}[\p{L}\d]*$/u).test(first.text) && !KEYWORD.test(words);
  return isLowerCase || (!isTight && NAME_WITH_NUMBER.test(words)) ? literalAt(first.start, words) : undefined;
}

/** Returns the context of a word, and the part of the word that is the value. */
function delimit(text: string, name: TextRange, word: string, layout: LineLayout): [ValueContext, string] {
  const { fillsLine, isTight, isVariable } = layout;
  if (!isTight) return fillsLine ? ['line', word] : ['code', withinList(word)];
  if (fillsLine && isVariable) return ['data', word];
  if (NEXT_SETTING.test(word) || isAt(IN_CONNECTION_STRING, text, name.start))
    return ['data', cutAt(word, NEXT_SETTING)];
  if (NEXT_PARAMETER.test(word)) return ['data', cutAt(word, NEXT_PARAMETER)];
  if (fillsLine) return [PLAIN_WORD_OR_LAST_ARGUMENT.test(word) ? 'line' : 'data', word];
  const value = withinList(word);
  const isArgument = !isVariable && /[,)]/.test(word.slice(value.length));
  return [isArgument ? 'code' : 'data', value];
}

function readParameter(text: string, word: Literal): Literal | undefined {
  const value = literalAt(word.start, cutAt(cutAt(word.text, /&|\)?\]\(/), TRAILING_PUNCTUATION));
  return isCode(text, value, 'data') ? undefined : { ...value, text: percentDecoded(value.text) };
}

/** Reads the value after `name=` or `name:`. Returns undefined if it is an expression. */
export function readBareValue(text: string, name: TextRange, at: number): Literal | undefined {
  const word = readWord(text, at);
  if (!word) return undefined;
  const layout = layoutOf(text, name, word);
  if (!layout.isTight && OPENS_LIST.test(word.text)) return undefined;
  if (layout.isTight && isAt(IN_QUERY, text, name.start)) return readParameter(text, word);
  const passphrase = readPassphrase(text, word, layout);
  if (passphrase) return passphrase;
  const [context, written] = delimit(text, name, word.text, layout);
  const value = literalAt(at, written);
  return isCode(text, value, context) ? undefined : value;
}
