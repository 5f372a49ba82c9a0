/** A secret stands in a tool's result as that tool prints it, and must go back as the file had it. */
import { isRecord, parseJsonOrNothing } from '../../base/index.ts';

const PATCH_MARKS = ['+', '-', ' '];
const OUTPUT_FIELDS = ['output', 'stdout', 'content', 'contents', 'text', 'result'];

/** As file-reading tools number their lines. The first that all lines have counts. */
const GUTTERS = [/\n *\d+(?:→|\t| \| )/g, /\n0\d+\| /g, /\n *\d+\|/g, /\n *L?\d+: /g];

/** Takes the escapes off a piece of this result, if the result is JSON around what the tool printed. */
export function unwrapping(result: string): (piece: string) => { value: string; inJson: string | undefined } {
  const wrapper = result.startsWith('{') && result.includes('\\') ? parseJsonOrNothing(result) : undefined;
  const outputs = Object.entries(isRecord(wrapper) ? wrapper : {}).filter(([field]) => OUTPUT_FIELDS.includes(field));
  return (piece) => {
    const plain = piece.includes('\\') ? parseJsonOrNothing(`"${piece}"`) : undefined;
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

/** Each further line of a secret needs the mark of the line that it starts on. */
export function inPatch(value: string, patch: string, at: number): string {
  if (!value.includes('\n')) return value;
  const mark = patch.charAt(patch.lastIndexOf('\n', at) + 1);
  return PATCH_MARKS.includes(mark) ? marked(value, mark) : value;
}

const marked = (value: string, mark: string): string => value.replaceAll('\n', `\n${mark}`);

/** As it was read, and every way in which it can be put back. */
export function spellingsOf(value: string): string[] {
  if (!value.includes('\n')) return [value];
  const plain = withoutGutter(value);
  return [value, plain, ...PATCH_MARKS.map((mark) => marked(plain, mark))];
}
