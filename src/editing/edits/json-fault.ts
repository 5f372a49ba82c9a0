const SPACE = /[ \t\n\r]*/y;
const SPACE_OR_COMMENTS = /([ \t\n\r]+|\/\/.*|\/\*[\s\S]*?\*\/)*/y;
const TOKEN = /[{}[\]:,]|"[^"\\\n]*(\\.[^"\\\n]*)*"|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|true|false|null/y;

type Expected = 'value' | 'key' | 'colon' | 'comma';

/**
 * Returns the offset of the first JSON syntax error, or undefined if there is none. `JSON.parse` often reports no
 * position, and does not support the lenient dialect with comments and trailing commas.
 */
export function jsonFault(text: string, isLenient: boolean): number | undefined {
  const space = isLenient ? SPACE_OR_COMMENTS : SPACE;
  const closers: string[] = [];
  let expected: Expected = 'value';
  let mayClose = false;
  for (let at = 0; ; ) {
    space.lastIndex = at;
    at += space.exec(text)?.[0].length ?? 0;
    if (expected === 'comma' && closers.length === 0) return at === text.length ? undefined : at;
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(text)?.[0];
    if (token === undefined || (token.startsWith('"') && !isValidString(token)))
      return Math.min(at, text.trimEnd().length);

    if (token === closers.at(-1) && mayClose) {
      closers.pop();
      expected = 'comma';
    } else if (expected === 'value' && (token === '{' || token === '[')) {
      closers.push(token === '{' ? '}' : ']');
      expected = token === '{' ? 'key' : 'value';
    } else if (expected === 'value' && !'}]:,'.includes(token)) expected = 'comma';
    else if (expected === 'key' && token.startsWith('"')) expected = 'colon';
    else if (expected === 'colon' && token === ':') expected = 'value';
    else if (expected === 'comma' && token === ',') expected = closers.at(-1) === '}' ? 'key' : 'value';
    else return at;
    mayClose = expected === 'comma' || token === '{' || token === '[' || (token === ',' && isLenient);
    at += token.length;
  }
}

function isValidString(token: string): boolean {
  try {
    JSON.parse(token);
    return true;
  } catch {
    return false;
  }
}
