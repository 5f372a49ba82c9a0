/**
 * Appends a paragraph after a blank line. The result ends with a line break only if the text did, so that
 * `removeParagraph` can restore the original bytes.
 */
export function appendParagraph(text: string, paragraph: string): string {
  if (text === '') return `${paragraph}\n`;
  return text.endsWith('\n') ? `${text}\n${paragraph}\n` : `${text}\n\n${paragraph}`;
}

/** Removes the first match of `pattern`, which must match whole lines, and the blank line before it. */
export function removeParagraph(text: string, pattern: RegExp): string {
  const match = pattern.exec(text);
  if (!match) return text;
  const [head, tail] = [text.slice(0, match.index), text.slice(match.index + match[0].length)];
  if (head === '') return tail.replace(/^\n/, '');
  // The blank line is kept if it has to separate the text before from the text after.
  if (/^./.test(tail)) return head + tail;
  return head.replace(/\n\n$/, match[0].endsWith('\n') ? '\n' : '') + tail;
}
