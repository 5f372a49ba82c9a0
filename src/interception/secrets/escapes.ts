// Converts between a secret's value and its escaped forms. A tool may print a secret with JSON escapes or line numbers,
// but it must be restored exactly as the file had it.
import { isRecord, tryParseJson } from '../../base/index.ts';

const PATCH_MARKS = ['+', '-', ' '];
const OUTPUT_FIELDS = ['output', 'stdout', 'content', 'contents', 'text', 'result'];

/** The formats in which file-reading tools number their lines. */
const GUTTERS = [/\n *\d+(?:→|\t| \| )/g, /\n0\d+\| /g, /\n *\d+\|/g, /\n *L?\d+: /g];

/**
 * Returns a function that unescapes a piece of `result`, if `result` is a JSON wrapper around what the tool printed.
 */
export function unescaperFor(result: string): (piece: string) => { value: string; inJson: string | undefined } {
  const wrapper = result.startsWith('{') && result.includes('\\') ? tryParseJson(result) : undefined;
  const outputs = Object.entries(isRecord(wrapper) ? wrapper : {}).filter(([field]) => OUTPUT_FIELDS.includes(field));
  return (piece) => {
    const plain = piece.includes('\\') ? tryParseJson(`"${piece}"`) : undefined;
    const holder = outputs.find(([, output]) => typeof output === 'string' && output.includes(String(plain)));
    if (typeof plain !== 'string' || !holder) return { value: piece, inJson: undefined };
    const isSurelyWrapped = /^(output|stdout)$/.test(holder[0]) || /^\s*[{[]/.test(String(holder[1]));
    return { value: plain, inJson: isSurelyWrapped ? undefined : piece };
  };
}

export function withoutGutter(value: string): string {
  const breaks = value.match(/\n/g)?.length;
  const gutter = GUTTERS.find((pattern) => value.match(pattern)?.length === breaks);
  return gutter ? value.replace(gutter, '\n') : value;
}

/**
 * Prepares a value for insertion into a patch at `at`. Each later line needs the `+`, `-` or space of the first line.
 */
export function escapeForPatch(value: string, patch: string, at: number): string {
  if (!value.includes('\n')) return value;
  const mark = patch.charAt(patch.lastIndexOf('\n', at) + 1);
  return PATCH_MARKS.includes(mark) ? withLinePrefix(value, mark) : value;
}

const withLinePrefix = (value: string, mark: string): string => value.replaceAll('\n', `\n${mark}`);

/** Returns the value unescaped, and escaped for single quotes, double quotes and an unquoted here-document. */
export const shellEscapesOf = (value: string): string[] => [
  ...new Set([
    value,
    value.replaceAll("'", "'\\''"),
    value.replace(/["$`\\]/g, '\\$&'),
    value.replace(/[$`\\]/g, '\\$&'),
  ]),
];

/** Escapes a text for a JavaScript string with any of the three kinds of quotes. */
export const escapeForJavaScript = (text: string): string =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/['`]|\$(?=\{)/g, '\\$&');

/** Returns a secret as it was read, and in every form in which it may have been restored into a call. */
export function escapedFormsOf(value: string): string[] {
  if (!/[\n"'$`\\]/.test(value)) return [value];
  const plain = withoutGutter(value);
  const written = [...PATCH_MARKS.map((mark) => withLinePrefix(plain, mark)), ...shellEscapesOf(plain)];
  return [...new Set([value, ...written, ...written.map(escapeForJavaScript)])];
}
