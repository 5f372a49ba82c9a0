const LINE_WIDTH = 80;
const MIN_WIDTH = 40;
const BULLET = /^([-*+]|\d{1,2}[.)]) /;
const FIELD = /^(@\w|:\w|[\w*]+( \(.{1,60}\))? ?:( |$))/;
const HEADING = /^(#{1,3} |-{3,}$)|:$/;

/** Returns the width left for text after the indentation and a comment marker. */
export const roomAfter = (indent: string, marker: string): number =>
  Math.max(MIN_WIDTH, LINE_WIDTH - indent.replaceAll('\t', '    ').length - marker.length);

/** Wraps paragraphs to `width`. List items, tags, fields and headings keep their own lines. */
export function wrap(doc: string, width: number): string[] {
  return paragraphsOf(doc).flatMap((paragraph) => {
    const indent = paragraph.slice(0, paragraph.length - paragraph.trimStart().length);
    const words = paragraph.trim().split(/\s+/);
    const isField = indent !== '' && FIELD.test(paragraph.trim());
    const hanging = indent + ' '.repeat(BULLET.exec(paragraph.trim())?.[0].length ?? (isField ? 4 : 0));
    const lines: string[] = [];
    let line = indent + words[0];
    for (const word of words.slice(1)) {
      // Never break before a word that would start a line as a tag, a list item, a heading or a quotation.
      if (line.length + 1 + word.length <= width || /^(@|([-*+>]|#+|\d+[.)])$)/.test(word)) line += ` ${word}`;
      else {
        lines.push(line);
        line = hanging + word;
      }
    }
    return [...lines, line];
  });
}

/** Removes all indentation, for languages whose docs treat an indented line as a code block. */
export const unindented = (doc: string): string => doc.replace(/^[ \t]+/gm, '');

/** Formats a `/**` comment, on one line if it fits. The text must already be escaped. */
export function starredComment(doc: string, indent: string): string[] {
  const lines = wrap(doc, roomAfter(indent, ' * '));
  const [first = ''] = lines;
  if (lines.length === 1 && first.length <= roomAfter(indent, '/**  */')) return [`/** ${first} */`];
  return ['/**', ...prefixed(' *', lines), ' */'];
}

export const prefixed = (marker: string, lines: string[]): string[] =>
  lines.map((line) => (line ? `${marker} ${line}` : marker));

function paragraphsOf(doc: string): string[] {
  const paragraphs: string[] = [];
  let previous = '';
  for (const raw of doc.trim().split('\n')) {
    const line = raw.replaceAll('\t', '    ').trimEnd();
    const words = line.trimStart();
    const startsAnew = [BULLET, FIELD, /^(#{1,3} |-{3,}$)/].some((pattern) => pattern.test(words));
    const isSameIndent = line.search(/\S/) === previous.search(/\S/);
    const continues = words && previous && isSameIndent && !startsAnew && !HEADING.test(previous.trimStart());
    if (continues) paragraphs.push(`${paragraphs.pop()} ${words}`);
    else if (line || previous) paragraphs.push(line);
    previous = line;
  }
  return paragraphs;
}
