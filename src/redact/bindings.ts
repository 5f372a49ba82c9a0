/** The syntaxes that bind a name to a value, such as `name = value`, `--name value` and `<name>value</name>`. */
import { readBareValue } from './bare-values.ts';
import { readLabelledValue } from './labelled-values.ts';
import { type Literal, literalAt, percentDecoded, readBlock, readQuoted, readWord } from './literals.ts';
import {
  anyOf,
  BLANKS,
  behind,
  isAt,
  LINE_BREAK,
  matchAt,
  optional,
  QUOTE,
  raw,
  SOME_BLANKS,
  skip,
  sticky,
} from './patterns.ts';
import { readProseValue } from './prose.ts';
import { looksRandom } from './randomness.ts';
import type { Range } from './types.ts';
import { findValueBelow } from './yaml-nodes.ts';

interface Binding {
  /** A pattern that must match just before the name. */
  before?: RegExp;
  /** A pattern for the text between the end of the name and the value. */
  link: RegExp;
  read: (text: string, at: number, name: Range) => Literal | undefined;
}

const GAP = `${BLANKS}${optional(`${LINE_BREAK}${BLANKS}`)}`;
const NAME_END = raw`${optional(anyOf(QUOTE, '&quot;'))}(?:\]|\*\*)?`;
const ASSIGNMENT = anyOf(
  ':{1,3}=',
  '=>',
  raw`(?:\?\??|\|\||[.+])=`,
  '<-',
  '=(?![=~])',
  raw`:(?!:)(?:\*\*(?= ))?`,
  '：',
);
const COMPARISON = '[=!]==?';
const FALLBACK = anyOf(raw`\|\|`, raw`\?[?:]`, ' or ', raw`\.(?:unwrap_or|orElse|getOrElse)(?:_else)?\((?:\|_?\|)?`);

const TYPE = raw`[&*\w[][\w.:&*<>[\]|?' ]{0,50}?`;
const TYPE_ANNOTATION = anyOf(
  raw`\??: ?${TYPE}`,
  raw` {1,20}(?:As )?[\w*.[\]()]{1,30} `,
  raw`\[\w{0,20}\]`,
  raw` ?\{ ?get;[a-z; ]{0,20}\}`,
);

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
const OPEN_TEXT = raw`>${GAP}(?:<!\[CDATA\[)?`;
const PLAIN_SCALAR = sticky(raw`[^\s"'\\]{1,2000}(?<![,;)])(?=${BLANKS}(?:$|#|${LINE_BREAK}))`);
const UNTIL_BRACE = sticky(raw`[^{}\r\n]{1,200}(?=\})`);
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

const readTextNode = (text: string, at: number): Literal | undefined => readMatch(TEXT_NODE, text, at);

function readArgument(text: string, at: number): Literal | undefined {
  return readQuoted(text, at) ?? (text[at] === '-' ? undefined : readWord(text, at));
}

const UNCLOSED_QUOTE = sticky(raw`${QUOTE}(?=[\w+/=!@#$%^&*-]{8,200}(?:$|[\r\n]))`);

function readAssigned(text: string, at: number, name: Range): Literal | undefined {
  return (
    readString(text, at) ??
    readBlock(text, at) ??
    readMatch(BRACED, text, at) ??
    readQuoted(text, skip(EXPRESSION_WITH_FALLBACK, text, at)) ??
    readBareValue(text, name, skip(UNCLOSED_QUOTE, text, at))
  );
}

const LINE_REST = /^(?:,|\s*#.*|\s*)$/;

function readValueBelow(text: string, _: number, name: Range): Literal | undefined {
  const line = findValueBelow(text, name);
  if (!line) return undefined;
  const quoted = readQuoted(text, line.start) ?? readBlock(text, line.start);
  const bare = quoted ? undefined : readBareValue(text, name, line.start);
  return bare && LINE_REST.test(text.slice(bare.end, line.end)) ? bare : quoted;
}

/** Reads a string that holds a string literal, as Gradle expects: `"\"value\""`. */
function readStringInString(text: string, at: number): Literal | undefined {
  const outer = readQuoted(text, at);
  return outer && (readQuoted(text, outer.start) ?? outer);
}

function readScalar(text: string, at: number): Literal | undefined {
  return readQuoted(text, at) ?? readBlock(text, at) ?? readMatch(PLAIN_SCALAR, text, at);
}

/**
 * Reads the value of a flag, but not the words that follow a flag in help or prose: `--password PASSWORD`, `the --token
 * option`.
 */
function readFlagValue(text: string, at: number): Literal | undefined {
  const value = readArgument(text, at);
  const isAboutFlag =
    value?.start === at &&
    /^(?:[A-Z_]+|options?|flags?|arguments?|parameters?|switch|with|when|instead|will|must)\W*$/.test(value.text);
  return isAboutFlag ? undefined : value;
}

const KEY_VALUE_CALL = raw`(?:env|put|set|add|define|fetch|default|property|header|option|config|get)\w{0,30}[( ] ?${QUOTE}`;
const NAME_FIELD = raw`(?:name|key)${optional(QUOTE)}${BLANKS}[:=]${BLANKS}${optional(QUOTE)}`;
const VALUE_FIELD = raw`${optional(QUOTE)}\w{0,12}value${optional(QUOTE)}${BLANKS}[:=]${BLANKS}`;
const DIRECTIVE = anyOf(
  'ENV',
  'ARG',
  '#define',
  'setx?',
  '[sS]et[eE]nv',
  '(?:fastcgi|uwsgi|scgi)_param',
  'CONFIG SET',
  'set -[a-zA-Z]{1,3}',
  raw`config(?:ure)?(?: set| --\w{1,10})?`,
);
const NETRC_ENTRY = raw`(?:machine|login)${SOME_BLANKS}\S{1,100}(?:${SOME_BLANKS}|${BLANKS}${LINE_BREAK}${BLANKS})`;
const NETRC_VALUE = raw`\S{1,200}${BLANKS}(?:$|[\r\n]|account|login|machine)|\S{0,200}[\d\\]`;
const SERVER_SETTING = anyOf('requirepass', 'masterauth', 'rootpw', 'bindpw', raw`\w_pass(?:word)?`);
const LAST_WORD = raw`\S{1,200}(?:$|[\r\n"])`;
const SETTER = raw`(?:\b|_)(?:set|with)\w{1,40}`;
const BUILDER_METHOD = raw`[.>](?:password|\w{0,10}(?:secret|token|key))`;
const FLAG = raw`(?:^|[\s"'])--?[A-Za-z][\w.-]{1,60}`;
const NEXT_IN_LIST = raw`${anyOf(`${QUOTE}, ?`, raw`(?<=--[\w.-]{1,60})${QUOTE},${GAP}`)}(?=${QUOTE}[^-])`;
const NEXT_ITEM = `${optional(QUOTE)}${BLANKS}${LINE_BREAK}${BLANKS}- {1,4}(?!${optional(QUOTE)}-)`;
const CONTINUED_LINE = raw` \\{1,4}${LINE_BREAK}${BLANKS}`;
const GRADLE_FIELD = `(?:buildConfigField|resValue)[( ]${GAP}${QUOTE}[Ss]tring${QUOTE},${GAP}${QUOTE}`;
const goFlag = (suffix: string): string =>
  raw`\.String(?:${suffix}\(|Var${suffix}\(${GAP}&?[\w.]{1,80},)${GAP}${QUOTE}`;
const AT_LINE_START = behind(raw`(?:^|\n|\\n|:")${BLANKS}(?:export )?`);
const AFTER_BLANK = behind(raw`^|\s|\\n|:"`);
const COMMON_LEADS = [AT_LINE_START, AFTER_BLANK];
const RETURNS = raw`\(\)[\w :>-]{0,30}(?:\{|:|=>?)${GAP}(?:return )?`;
const COMPARED_NAME = raw`(?: ?[=!]==? ?|\.[eE]quals\()[$@]?(?:\w{1,40}(?:->|\(\)\.))?`;
const LONGEST_COMPARISON = 300;
const COMPARED_STRING = behind(`(${QUOTE})${COMPARED_NAME}`);

/** The bindings, in order of priority. The first one that yields a value wins. */
const BINDINGS: readonly Binding[] = [
  // ${NAME:-value} in a shell, ${name:value} in Spring
  {
    before: behind(raw`\$\{`),
    link: sticky(':[-=]?(?![?+])'),
    read: (text, at) => readQuoted(text, at) ?? readMatch(UNTIL_BRACE, text, at),
  },
  // name: Type = "value"
  { link: sticky(`${TYPE_ANNOTATION}${BLANKS}=${GAP}`), read: readString },
  // name = value, "name": value, ['name'] => value
  { link: sticky(`${NAME_END}${BLANKS}${ASSIGNMENT}${BLANKS}`), read: readAssigned },
  // NAME=~value and NAME==value, which are not comparisons at the start of a line
  {
    before: AT_LINE_START,
    link: sticky(raw`(?<=[A-Z]{3})=(?=[=~][^\s"'\\/=])`),
    read: readWord,
  },
  { link: sticky(`${optional(QUOTE)}:`), read: readValueBelow },
  { link: sticky(`${NAME_END}${BLANKS}${anyOf(`${COMPARISON}${BLANKS}`, `=${GAP}`)}`), read: readString },
  // getenv("NAME") || "value"
  { link: sticky(raw`(?:${QUOTE}[\])])?${BLANKS}${FALLBACK}${GAP}`), read: readString },
  // getenv("NAME", "value")
  {
    before: behind(KEY_VALUE_CALL, 'i'),
    link: sticky(`${QUOTE},${GAP}(?:default ?[=:] ?|defaultValue ?[=:] ?)?`),
    read: readString,
  },
  // ENV.fetch("NAME") { "value" }
  {
    before: behind(raw`fetch\( ?(?:${QUOTE}|:)`),
    link: sticky(raw`${optional(QUOTE)} ?\) ?(?:\{|do)(?: ?\|\w{1,20}\|)?${GAP}`),
    read: readString,
  },
  // flag.String("name", "value", "usage"), and with a short form, flags.StringP("name", "n", "value", "usage")
  { before: behind(goFlag('')), link: sticky(`${QUOTE},${GAP}`), read: readString },
  { before: behind(goFlag('P')), link: sticky(raw`${QUOTE},${GAP}${QUOTE}\w?${QUOTE},${GAP}`), read: readString },
  // buildConfigField "String", "NAME", "\"value\""
  { before: behind(GRADLE_FIELD), link: sticky(`${QUOTE},${GAP}`), read: readStringInString },
  // setName("value"), .name("value")
  { link: sticky(raw`(?=\()(?<=${SETTER}|${BUILDER_METHOD})\(${GAP}`, 'i'), read: readString },
  // name: NAME, then value: value; as YAML, JSON or XML attributes
  {
    before: behind(NAME_FIELD, 'i'),
    link: sticky(`${optional(QUOTE)},?${GAP}${VALUE_FIELD}`, 'i'),
    read: readScalar,
  },
  { before: behind(NAME_FIELD, 'i'), link: sticky(''), read: readEarlierValue },
  // <entry key="name">value</entry>, <name>name</name><value>value</value>, <name>value</name>
  {
    before: behind(NAME_FIELD, 'i'),
    link: sticky(`${QUOTE}${optional(`>${GAP}<value`)}${OPEN_TEXT}`),
    read: readTextNode,
  },
  { link: sticky(raw`</[\w-]{0,10}(?:name|key)>${GAP}<[\w-]{0,10}(?:value|string)${OPEN_TEXT}`), read: readTextNode },
  { before: behind(raw`<(?:\w{1,20}:)?`), link: sticky(raw`(?: [^<>\n]{1,200})?${OPEN_TEXT}`), read: readTextNode },
  { before: behind('<'), link: sticky(' value='), read: readString },
  // variable "name" { default = "value" }
  {
    before: behind(`variable ${QUOTE}`),
    link: sticky(raw`${QUOTE} ?\{[^{}]{0,300}?\sdefault${BLANKS}=${BLANKS}`),
    read: readString,
  },
  // --name value, ["--name", "value"]
  { link: sticky(`(?<=${FLAG})${anyOf(CONTINUED_LINE, SOME_BLANKS, NEXT_IN_LIST)}`), read: readFlagValue },
  // - --name, then - value
  { link: sticky(`(?<=- ${optional(QUOTE)}--?[A-Za-z][\\w.-]{1,60})${NEXT_ITEM}`), read: readScalar },
  // ENV NAME value, #define NAME "value", .netrc, redis.conf
  { before: behind(`${DIRECTIVE}${SOME_BLANKS}`), link: sticky(SOME_BLANKS), read: readFlagValue },
  { before: behind(NETRC_ENTRY), link: sticky(`(?<=password)${SOME_BLANKS}(?=${NETRC_VALUE})`), read: readArgument },
  {
    before: AT_LINE_START,
    link: sticky(`(?<=${SERVER_SETTING})${SOME_BLANKS}(?=${LAST_WORD})`),
    read: readDirectiveValue,
  },
  // PASSWORD 'value' in SQL, name "value" in Gradle
  {
    before: AFTER_BLANK,
    link: sticky(raw`(?<=password|secret)${SOME_BLANKS}(?=N?${QUOTE}[^\s,.);])`, 'i'),
    read: readString,
  },
  // :name "value" in Clojure
  { before: behind(raw`(?:^|[\s{([]):`), link: sticky(`${SOME_BLANKS}(?=${QUOTE})`), read: readString },
  // name%3Dvalue and %22name%22%3A%22value%22, in a URL that carries another URL or JSON
  { link: sticky(raw`%3D|%22%3A(?:%20|\+)?%22`, 'i'), read: readPercentEncoded },
  // name.equals("value"), strcmp(name, "value"), std::string name("value")
  {
    link: sticky(raw`(?=\()(?:(?<=\.(?:equals|assign))\(|\(\)(?:\.equals\(| ?${COMPARISON} ?))`, 'i'),
    read: readString,
  },
  { before: behind(raw`(?:cmp|[eE]quals?|compare_digest)\(\$?`), link: sticky(', ?'), read: readString },
  { before: behind('[sS]tring '), link: sticky('[({]'), read: readString },
  // "value" == name, "value".equals(name)
  { before: COMPARED_STRING, link: sticky(raw`(?!\((?!\)(?![.[]))|[.[])`), read: readComparedString },
  // getName() { return "value" }, Name("value"), ("name", "value")
  { link: sticky(anyOf(RETURNS, raw`\(`, `${optional(QUOTE)}, ?`, ' ')), read: readRandomString },
  { link: sticky('(?=[ 是为は])'), read: readProseValue },
  { link: sticky(''), read: readLabelledValue },
];

/**
 * Matches the text from a value to its name. Only a comma and space may lie between, because a dash or brace would
 * start another entry.
 */
const TO_NAME = sticky(`${optional(QUOTE)},?${GAP}${optional(QUOTE)}(?:parameter)?${NAME_FIELD}`, 'i');
const EARLIER_VALUE = behind(raw`value${optional(QUOTE)} ?[:=] {0,40}(\S[^]{1,400}?)`, 'i');

/** Reads a value that comes before its name, as in `value: value` followed by `name: NAME`. */
function readEarlierValue(text: string, _: number, name: Range): Literal | undefined {
  const between = matchAt(EARLIER_VALUE, text, name.start)?.[1];
  if (!between) return undefined;
  const value = readScalar(text, name.start - between.length);
  return value && skip(TO_NAME, text, value.end) === name.start ? value : undefined;
}

/** Reads the string on the left of a comparison. Its start is the nearest quote of the same kind as its closing one. */
function readComparedString(text: string, _: number, name: Range): Literal | undefined {
  const quote = matchAt(COMPARED_STRING, text, name.start)?.[1] ?? '"';
  const from = Math.max(0, name.start - LONGEST_COMPARISON);
  const before = text.slice(from, name.start);
  const opening = before.lastIndexOf(quote, before.lastIndexOf(quote) - 1);
  return opening < 0 ? undefined : readQuoted(text, from + opening);
}

/**
 * An equals sign is allowed only as padding at the end, so that a long run of assignments is not read again for each
 * name.
 */
const PERCENT_ENCODED = sticky(raw`(?:[\w.~!*+-]|%(?!2[0267]|0[AD]|3D)[\dA-F]{2}){1,2000}(?:%3D){0,2}`, 'i');

function readPercentEncoded(text: string, at: number): Literal | undefined {
  const value = readMatch(PERCENT_ENCODED, text, at);
  return value && { ...value, text: percentDecoded(value.text) };
}

/** Reads a string only if it is clearly generated. This is for syntaxes that bind a value to a name only loosely. */
function readRandomString(text: string, at: number): Literal | undefined {
  const value = readQuoted(text, at);
  return value && /\d/.test(value.text) && /^[\w+/=.-]+$/.test(value.text) && looksRandom(value.text, 20)
    ? value
    : undefined;
}

/** Reads a directive's value, but not a type: the fields of a Go struct are laid out like directives. */
function readDirectiveValue(text: string, at: number): Literal | undefined {
  const value = readArgument(text, at);
  return value && /^[*[]|^[a-z]+\.[A-Z]|\(\d+\)/.test(value.text) ? undefined : value;
}

/** The `before` patterns that few names match. One combined test lets most names skip half of the bindings. */
const RARE_LEADS = BINDINGS.flatMap(({ before }) => (before && !COMMON_LEADS.includes(before) ? before : []));
const AFTER_RARE_LEAD = sticky(anyOf(...RARE_LEADS.map(({ source }) => source)), 'i');
const USUAL_BINDINGS = BINDINGS.filter(({ before }) => !before || COMMON_LEADS.includes(before));

/**
 * Matches the rest of a line that has only short words and code punctuation, and does not continue on the next line.
 */
const PLAIN_REST = sticky(
  raw`(?:[ _.,:;=|()[\]{}"']|[A-Z]?[a-z]{1,12}(?![a-z])(?![A-Z][a-z]?[^a-z])|[A-Z]{1,8}(?![A-Za-z])){1,60}(?<=[a-z)\]};]["']?[,.]?)\r?\n`,
);

/** Reads the value that the text binds to the name at `name`, if that value is a literal. */
export function readBoundValue(text: string, name: Range, mustBeRandom: boolean): Literal | undefined {
  const hasRareLead = isAt(AFTER_RARE_LEAD, text, name.start);
  // This is a shortcut: most mentions of `key` or `token` are in lines of code that hold nothing random.
  if (mustBeRandom && !hasRareLead && isAt(PLAIN_REST, text, name.end)) return undefined;
  for (const { before, link, read } of hasRareLead ? BINDINGS : USUAL_BINDINGS) {
    if (!isAt(link, text, name.end)) continue;
    const at = link.lastIndex;
    if (before && !isAt(before, text, name.start)) continue;
    const value = read(text, at, name);
    if (value) return value;
  }
  return undefined;
}
