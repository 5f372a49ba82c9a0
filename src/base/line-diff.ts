/** One hunk of a unified diff. */
export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  /** The hunk's lines, each of which starts with a space, `-` or `+`. */
  lines: string[];
}

// Diffing takes time quadratic in the number of edits. With more edits than this, the whole text counts as replaced.
const MAX_EDITS = 3000;

export async function diffLines(before: string, after: string): Promise<Hunk[]> {
  if (before === after) return [];
  const { structuredPatch } = before && after ? await import('diff') : {};
  const patch = structuredPatch?.('', '', withFinalNewline(before), withFinalNewline(after), '', '', {
    context: 3,
    maxEditLength: MAX_EDITS,
  });
  if (patch) return patch.hunks;
  const [removed, added] = [marked('-', before), marked('+', after)];
  return [
    { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] },
  ];
}

export function formatHunks(hunks: readonly Hunk[]): string {
  const range = (start: number, lines: number) => `${lines === 0 ? start - 1 : start},${lines}`;
  return hunks
    .flatMap((hunk) =>
      [`@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`, hunk.lines].flat(),
    )
    .join('\n');
}

export const splitLines = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

const withFinalNewline = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`);

const marked = (mark: string, text: string): string[] => splitLines(text).map((line) => mark + line);
