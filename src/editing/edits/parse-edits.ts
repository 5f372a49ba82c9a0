import { DocketError } from '../../base/index.ts';

/** One SEARCH/REPLACE block from a model's reply. */
export interface FileEdit {
  /** The path as the model wrote it. It is not validated, and may lead outside the project. */
  path: string;
  /** The whole lines to find, each with its `\n`. Empty for a new file. */
  search: string;
  replace: string;
}

export const EDIT_FORMAT = `Write each change as the file's path on a line of its own, followed by a block like this:

path/to/file
<<<<<<< SEARCH
the lines as they are now
=======
the lines as they should be
>>>>>>> REPLACE

Copy the SEARCH lines exactly, with their indentation, and take enough of them to match one place only.
Use one block for each place. To make a new file, leave SEARCH empty.
If the lines themselves hold =======, make all three markers longer by the same amount.
Keep each placeholder for a redacted secret exactly as it is, and where it is.`;

const OPENING = /^\s*(<{5,}) ?SEARCH\s*$/;
const CLOSING = /^\s*(>{5,}) ?REPLACE\s*$/;
const FENCE = /^\s*(```|~~~)/;
const PATH =
  /^([\w@~.$[\]()+\-/\\:\p{L}]*[./][\w@$[\]()+\-\p{L}]+|[\w.-]+\/[^:`]+\.\w+|([\w./-]+\/)?([A-Z]\w*file|[A-Z]{4,}))$/u;
const MAX_PATH_LENGTH = 300;

/** Extracts the edits from a model's reply, in order. Other text and fences around the blocks are ignored. */
export function parseEdits(reply: string): FileEdit[] {
  const lines = reply.split(/\r?\n/);
  const edits: FileEdit[] = [];
  let path: string | undefined;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const width = OPENING.exec(line)?.[1]?.length;
    if (width === undefined) {
      if (CLOSING.test(line)) throw badReply(`an edit ends at line ${at + 1} that has no SEARCH line`);
      path = pathIn(line) ?? path;
      continue;
    }
    if (!path) throw badReply(`the edit at line ${at + 1} names no file`);
    const end = endOfBlock(lines, at, width);
    if (end === undefined) throw badReply(`the edit of ${path} at line ${at + 1} is cut off`);
    edits.push({ path, ...halvesOf(lines.slice(at + 1, end), width, path) });
    at = end;
  }
  if (edits.length === 0) throw badReply('it holds no SEARCH/REPLACE block');
  return edits;
}

const badReply = (why: string): DocketError => new DocketError('model_error', `Cannot use the model's reply: ${why}`);

/** Finds the line that closes a block. If the opening marker was lengthened, shorter markers are treated as content. */
function endOfBlock(lines: readonly string[], start: number, width: number): number | undefined {
  const isMarker = (pattern: RegExp, line: string): boolean =>
    (pattern.exec(line)?.[1]?.length ?? 0) >= (width > 8 ? width : 5);
  for (let at = start + 1; at < lines.length; at++) {
    if (isMarker(CLOSING, lines[at] ?? '')) return at;
    if (isMarker(OPENING, lines[at] ?? '')) return undefined;
  }
  return undefined;
}

function halvesOf(lines: readonly string[], width: number, path: string): Omit<FileEdit, 'path'> {
  const indexesOf = (pattern: RegExp) => lines.flatMap((line, at) => (pattern.test(line) ? at : []));
  const exact = indexesOf(new RegExp(`^={${width}}\\s*$`));
  const dividers = exact.length > 0 ? exact : indexesOf(/^\s*={5,}\s*$/);
  const [divider] = dividers;
  if (divider === undefined) throw badReply(`an edit of ${path} has no ======= line`);
  if (divider > 0 && dividers.length > 1) throw badReply(`an edit of ${path} has several ======= lines`);
  const textOf = (half: readonly string[]): string => half.map((line) => `${line}\n`).join('');
  const search = textOf(lines.slice(0, divider));
  return { search: search.trim() ? search : '', replace: textOf(lines.slice(divider + 1)) };
}

/**
 * Finds a path that is alone on a line, after a label, in a fence's opening, or in a sentence that ends with a colon.
 */
function pathIn(line: string): string | undefined {
  if (line.length > MAX_PATH_LENGTH) return undefined;
  const words = FENCE.test(line) ? line.replace(/^\s*[`~]+(\w+[ :]|\w*$)?/, '') : line;
  const bare = words
    .replace(/[*`"']/g, '')
    .replace(/^\s*(#+|\/\/|-|\d+\.)?\s*((new )?(file(name)?|path):)?\s*/i, '')
    .replace(/( \(new( file)?\))?:?\s*$/, '');
  const mentioned = line.trimEnd().endsWith(':') ? bare.split(' ').filter((word) => PATH.test(word)) : [];
  // Only a word with a slash or a short extension counts, because in a sentence `client.send` is more likely a method
  // than a file.
  const named = mentioned.filter((word) => word.includes('/') || /^[\w-]+(\.test)?\.[a-z]{1,3}$/.test(word));
  const path = PATH.test(bare) ? bare : named.length === 1 ? named[0] : undefined;
  return path?.replace(/^\.\//, '');
}
