/** Reads the value after a name, with one reader for each kind of syntax in `bindings.ts`. */
import { readBareValue } from './bare-values.ts';
import { type Literal, literalAt, percentDecoded, readBlock, readQuoted, readWord } from './literals.ts';
import { anyOf, BLANKS, behind, LINE_BREAK, matchAt, optional, QUOTE, raw, skip, sticky } from './patterns.ts';
import { looksRandom } from './randomness.ts';
import type { TextRange } from './types.ts';
import { findValueBelow } from './yaml-nodes.ts';

export const GAP = `${BLANKS}${optional(`${LINE_BREAK}${BLANKS}`)}`;
export const FALLBACK = anyOf(
  raw`\|\|`,
  raw`\?[?:]`,
  ' or ',
  raw`\.(?:unwrap_or|orElse|getOrElse)(?:_else)?\((?:\|_?\|)?`,
);
export const NAME_FIELD = raw`(?:name|key)${optional(QUOTE)}${BLANKS}[:=]${BLANKS}${optional(QUOTE)}`;

const CONVERSION = anyOf(
  'String(?:::from)?',
  raw`\[\]byte`,
  raw`Secret\w{0,10}(?:::new)?`,
  'Some',
  raw`Buffer\.from`,
  'bytes',
  raw`[\w.()]{0,30}(?:GetBytes|[Ee]ncoder(?:\(\))?\.encode|b64decode|58\.decode)`,
);
const WRAPPER = anyOf(raw`(?:new )?${CONVERSION}\(`, raw`\[`, raw`\(${GAP}`, '!!str ');
const STRING_LEAD = sticky(`${optional(WRAPPER)}(?:[bruNL@]|r#|u8)?`);

const TEXT_NODE = sticky(raw`[^<\r\n]{1,2000}?(?=${GAP}(?:</|\]\]>))`);
const PLAIN_SCALAR = sticky(raw`[^\s"'\\]{1,2000}(?<![,;)])(?=${BLANKS}(?:$|#|${LINE_BREAK}))`);
const BRACED = sticky(raw`\{[^{}\s]{1,200}\}(?=;)`);
const EXPRESSION_WITH_FALLBACK = sticky(raw`[\w$.?[\]()'":]{1,100} ?${FALLBACK} ?`);

/** Reads a quoted string, even one behind a prefix such as `r` or a conversion such as `String::from(`. */
export function readString(text: string, at: number): Literal | undefined {
  return readQuoted(text, at) ?? readQuoted(text, skip(STRING_LEAD, text, at));
}

function readMatch(pattern: RegExp, text: string, at: number): Literal | undefined {
  const value = matchAt(pattern, text, at)?.[0];
  return value === undefined ? undefined : literalAt(at, value);
}

export const readTextNode = (text: string, at: number): Literal | undefined => readMatch(TEXT_NODE, text, at);

export function readArgument(text: string, at: number): Literal | undefined {
  return readQuoted(text, at) ?? (text[at] === '-' ? undefined : readWord(text, at));
}

const UNCLOSED_QUOTE = sticky(raw`${QUOTE}(?=[\w+/=!@#$%^&*-]{8,200}(?:$|[\r\n]))`);

export function readAssigned(text: string, at: number, name: TextRange): Literal | undefined {
  return (
    readString(text, at) ??
    readBlock(text, at) ??
    readMatch(BRACED, text, at) ??
    readQuoted(text, skip(EXPRESSION_WITH_FALLBACK, text, at)) ??
    readBareValue(text, name, skip(UNCLOSED_QUOTE, text, at))
  );
}

const LINE_REST = /^(?:,|\s*#.*|\s*)$/;

export function readValueBelow(text: string, _: number, name: TextRange): Literal | undefined {
  const line = findValueBelow(text, name);
  if (!line) return undefined;
  const quoted = readQuoted(text, line.start) ?? readBlock(text, line.start);
  const bare = quoted ? undefined : readBareValue(text, name, line.start);
  return bare && LINE_REST.test(text.slice(bare.end, line.end)) ? bare : quoted;
}

/** Reads a string that holds a string literal, as Gradle expects: `"\"value\""`. */
export function readStringInString(text: string, at: number): Literal | undefined {
  const outer = readQuoted(text, at);
  return outer && (readQuoted(text, outer.start) ?? outer);
}

export function readScalar(text: string, at: number): Literal | undefined {
  return readQuoted(text, at) ?? readBlock(text, at) ?? readMatch(PLAIN_SCALAR, text, at);
}

/**
 * Reads the value of a flag, but not the words that follow a flag in help or prose: `--password PASSWORD`,
 * `the --token option`.
 */
export function readFlagValue(text: string, at: number): Literal | undefined {
  const value = readArgument(text, at);
  const isAboutFlag =
    value?.start === at &&
    /^(?:[A-Z_]+|options?|flags?|arguments?|parameters?|switch|with|when|instead|will|must)\W*$/.test(value.text);
  return isAboutFlag ? undefined : value;
}

/**
 * Matches the text from a value to its name. Only a comma and space may lie between, because a dash or brace would
 * start another entry.
 */
const TO_NAME = sticky(`${optional(QUOTE)},?${GAP}${optional(QUOTE)}(?:parameter)?${NAME_FIELD}`, 'i');
const EARLIER_VALUE = behind(raw`value${optional(QUOTE)} ?[:=] {0,40}(\S[^]{1,400}?)`, 'i');

/** Reads a value that comes before its name, as in `value: value` followed by `name: NAME`. */
export function readEarlierValue(text: string, _: number, name: TextRange): Literal | undefined {
  const between = matchAt(EARLIER_VALUE, text, name.start)?.[1];
  if (!between) return undefined;
  const value = readScalar(text, name.start - between.length);
  return value && skip(TO_NAME, text, value.end) === name.start ? value : undefined;
}

const COMPARED_NAME = raw`(?: ?[=!]==? ?|\.[eE]quals\()[$@]?(?:\w{1,40}(?:->|\(\)\.))?`;
const MAX_COMPARISON_LENGTH = 300;
export const COMPARED_STRING = behind(`(${QUOTE})${COMPARED_NAME}`);

/** Reads the string on the left of a comparison. Its start is the nearest quote of the same kind as its closing one. */
export function readComparedString(text: string, _: number, name: TextRange): Literal | undefined {
  const quote = matchAt(COMPARED_STRING, text, name.start)?.[1] ?? '"';
  const from = Math.max(0, name.start - MAX_COMPARISON_LENGTH);
  const before = text.slice(from, name.start);
  const opening = before.lastIndexOf(quote, before.lastIndexOf(quote) - 1);
  return opening < 0 ? undefined : readQuoted(text, from + opening);
}

/**
 * An equals sign is allowed only as padding at the end, so that a long run of assignments is not read again for each
 * name.
 */
const PERCENT_ENCODED = sticky(raw`(?:[\w.~!*+-]|%(?!2[0267]|0[AD]|3D)[\dA-F]{2}){1,2000}(?:%3D){0,2}`, 'i');

export function readPercentEncoded(text: string, at: number): Literal | undefined {
  const value = readMatch(PERCENT_ENCODED, text, at);
  return value && { ...value, text: percentDecoded(value.text) };
}

/** Reads a string only if it is clearly generated. This is for syntaxes that bind a value to a name only loosely. */
export function readRandomString(text: string, at: number): Literal | undefined {
  const value = readQuoted(text, at);
  return value && /\d/.test(value.text) && /^[\w+/=.-]+$/.test(value.text) && looksRandom(value.text, 20)
    ? value
    : undefined;
}

/** Reads a directive's value, but not a type: the fields of a Go struct are laid out like directives. */
export function readDirectiveValue(text: string, at: number): Literal | undefined {
  const value = readArgument(text, at);
  return value && /^[*[]|^[a-z]+\.[A-Z]|\(\d+\)/.test(value.text) ? undefined : value;
}

const UNTIL_BRACE = sticky(raw`[^{}\r\n]{1,200}(?=\})`);

/** Reads the default in `${NAME:-value}`, which ends at the closing brace. */
export function readDefaultValue(text: string, at: number): Literal | undefined {
  return readQuoted(text, at) ?? readMatch(UNTIL_BRACE, text, at);
}
