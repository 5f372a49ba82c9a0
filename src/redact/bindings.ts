/** The syntaxes that bind a name to a value, such as `name = value`, `--name value` and `<name>value</name>`. */

import { readLabelledValue } from './labelled-values.ts';
import { type Literal, readWord } from './literals.ts';
import { anyOf, BLANKS, behind, isAt, LINE_BREAK, optional, QUOTE, raw, SOME_BLANKS, sticky } from './patterns.ts';
import { readProseValue } from './prose.ts';
import type { TextRange } from './types.ts';
import {
  COMPARED_STRING,
  FALLBACK,
  GAP,
  NAME_FIELD,
  readArgument,
  readAssigned,
  readComparedString,
  readDefaultValue,
  readDirectiveValue,
  readEarlierValue,
  readFlagValue,
  readPercentEncoded,
  readRandomString,
  readScalar,
  readString,
  readStringInString,
  readTextNode,
  readValueBelow,
} from './value-readers.ts';

interface Binding {
  /** A pattern that must match just before the name. */
  before?: RegExp;
  /** A pattern for the text between the end of the name and the value. */
  separator: RegExp;
  read: (text: string, at: number, name: TextRange) => Literal | undefined;
}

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

const TYPE = raw`[&*\w[][\w.:&*<>[\]|?' ]{0,50}?`;
const TYPE_ANNOTATION = anyOf(
  raw`\??: ?${TYPE}`,
  raw` {1,20}(?:As )?[\w*.[\]()]{1,30} `,
  raw`\[\w{0,20}\]`,
  raw` ?\{ ?get;[a-z; ]{0,20}\}`,
);

const OPEN_TEXT = raw`>${GAP}(?:<!\[CDATA\[)?`;
const KEY_VALUE_CALL = raw`(?:env|put|set|add|define|fetch|default|property|header|option|config|get)\w{0,30}[( ] ?${QUOTE}`;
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
/** The bindings, in order of priority. The first one that yields a value wins. */
const BINDINGS: readonly Binding[] = [
  // ${NAME:-value} in a shell, ${name:value} in Spring
  {
    before: behind(raw`\$\{`),
    separator: sticky(':[-=]?(?![?+])'),
    read: readDefaultValue,
  },
  // name: Type = "value"
  { separator: sticky(`${TYPE_ANNOTATION}${BLANKS}=${GAP}`), read: readString },
  // name = value, "name": value, ['name'] => value
  { separator: sticky(`${NAME_END}${BLANKS}${ASSIGNMENT}${BLANKS}`), read: readAssigned },
  // NAME=~value and NAME==value, which are not comparisons at the start of a line
  {
    before: AT_LINE_START,
    separator: sticky(raw`(?<=[A-Z]{3})=(?=[=~][^\s"'\\/=])`),
    read: readWord,
  },
  { separator: sticky(`${optional(QUOTE)}:`), read: readValueBelow },
  { separator: sticky(`${NAME_END}${BLANKS}${anyOf(`${COMPARISON}${BLANKS}`, `=${GAP}`)}`), read: readString },
  // getenv("NAME") || "value"
  { separator: sticky(raw`(?:${QUOTE}[\])])?${BLANKS}${FALLBACK}${GAP}`), read: readString },
  // getenv("NAME", "value")
  {
    before: behind(KEY_VALUE_CALL, 'i'),
    separator: sticky(`${QUOTE},${GAP}(?:default ?[=:] ?|defaultValue ?[=:] ?)?`),
    read: readString,
  },
  // ENV.fetch("NAME") { "value" }
  {
    before: behind(raw`fetch\( ?(?:${QUOTE}|:)`),
    separator: sticky(raw`${optional(QUOTE)} ?\) ?(?:\{|do)(?: ?\|\w{1,20}\|)?${GAP}`),
    read: readString,
  },
  // flag.String("name", "value", "usage"), and with a short form, flags.StringP("name", "n", "value", "usage")
  { before: behind(goFlag('')), separator: sticky(`${QUOTE},${GAP}`), read: readString },
  { before: behind(goFlag('P')), separator: sticky(raw`${QUOTE},${GAP}${QUOTE}\w?${QUOTE},${GAP}`), read: readString },
  // buildConfigField "String", "NAME", "\"value\""
  { before: behind(GRADLE_FIELD), separator: sticky(`${QUOTE},${GAP}`), read: readStringInString },
  // setName("value"), .name("value")
  { separator: sticky(raw`(?=\()(?<=${SETTER}|${BUILDER_METHOD})\(${GAP}`, 'i'), read: readString },
  // name: NAME, then value: value; as YAML, JSON or XML attributes
  {
    before: behind(NAME_FIELD, 'i'),
    separator: sticky(`${optional(QUOTE)},?${GAP}${VALUE_FIELD}`, 'i'),
    read: readScalar,
  },
  { before: behind(NAME_FIELD, 'i'), separator: sticky(''), read: readEarlierValue },
  // <entry key="name">value</entry>, <name>name</name><value>value</value>, <name>value</name>
  {
    before: behind(NAME_FIELD, 'i'),
    separator: sticky(`${QUOTE}${optional(`>${GAP}<value`)}${OPEN_TEXT}`),
    read: readTextNode,
  },
  {
    separator: sticky(raw`</[\w-]{0,10}(?:name|key)>${GAP}<[\w-]{0,10}(?:value|string)${OPEN_TEXT}`),
    read: readTextNode,
  },
  {
    before: behind(raw`<(?:\w{1,20}:)?`),
    separator: sticky(raw`(?: [^<>\n]{1,200})?${OPEN_TEXT}`),
    read: readTextNode,
  },
  { before: behind('<'), separator: sticky(' value='), read: readString },
  // variable "name" { default = "value" }
  {
    before: behind(`variable ${QUOTE}`),
    separator: sticky(raw`${QUOTE} ?\{[^{}]{0,300}?\sdefault${BLANKS}=${BLANKS}`),
    read: readString,
  },
  // --name value, ["--name", "value"]
  { separator: sticky(`(?<=${FLAG})${anyOf(CONTINUED_LINE, SOME_BLANKS, NEXT_IN_LIST)}`), read: readFlagValue },
  // - --name, then - value
  { separator: sticky(`(?<=- ${optional(QUOTE)}--?[A-Za-z][\\w.-]{1,60})${NEXT_ITEM}`), read: readScalar },
  // ENV NAME value, #define NAME "value", .netrc, redis.conf
  { before: behind(`${DIRECTIVE}${SOME_BLANKS}`), separator: sticky(SOME_BLANKS), read: readFlagValue },
  {
    before: behind(NETRC_ENTRY),
    separator: sticky(`(?<=password)${SOME_BLANKS}(?=${NETRC_VALUE})`),
    read: readArgument,
  },
  {
    before: AT_LINE_START,
    separator: sticky(`(?<=${SERVER_SETTING})${SOME_BLANKS}(?=${LAST_WORD})`),
    read: readDirectiveValue,
  },
  // PASSWORD 'value' in SQL, name "value" in Gradle
  {
    before: AFTER_BLANK,
    separator: sticky(raw`(?<=password|secret)${SOME_BLANKS}(?=N?${QUOTE}[^\s,.);])`, 'i'),
    read: readString,
  },
  // :name "value" in Clojure
  { before: behind(raw`(?:^|[\s{([]):`), separator: sticky(`${SOME_BLANKS}(?=${QUOTE})`), read: readString },
  // name%3Dvalue and %22name%22%3A%22value%22, in a URL that carries another URL or JSON
  { separator: sticky(raw`%3D|%22%3A(?:%20|\+)?%22`, 'i'), read: readPercentEncoded },
  // name.equals("value"), strcmp(name, "value"), std::string name("value")
  {
    separator: sticky(raw`(?=\()(?:(?<=\.(?:equals|assign))\(|\(\)(?:\.equals\(| ?${COMPARISON} ?))`, 'i'),
    read: readString,
  },
  { before: behind(raw`(?:cmp|[eE]quals?|compare_digest)\(\$?`), separator: sticky(', ?'), read: readString },
  { before: behind('[sS]tring '), separator: sticky('[({]'), read: readString },
  // "value" == name, "value".equals(name)
  { before: COMPARED_STRING, separator: sticky(raw`(?!\((?!\)(?![.[]))|[.[])`), read: readComparedString },
  // getName() { return "value" }, Name("value"), ("name", "value")
  { separator: sticky(anyOf(RETURNS, raw`\(`, `${optional(QUOTE)}, ?`, ' ')), read: readRandomString },
  { separator: sticky('(?=[ 是为は])'), read: readProseValue },
  { separator: sticky(''), read: readLabelledValue },
];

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
export function readBoundValue(text: string, name: TextRange, mustBeRandom: boolean): Literal | undefined {
  const hasRareLead = isAt(AFTER_RARE_LEAD, text, name.start);
  // This is a shortcut: most mentions of `key` or `token` are in lines of code that hold nothing random.
  if (mustBeRandom && !hasRareLead && isAt(PLAIN_REST, text, name.end)) return undefined;
  for (const { before, separator, read } of hasRareLead ? BINDINGS : USUAL_BINDINGS) {
    if (!isAt(separator, text, name.end)) continue;
    const at = separator.lastIndex;
    if (before && !isAt(before, text, name.start)) continue;
    const value = read(text, at, name);
    if (value) return value;
  }
  return undefined;
}
