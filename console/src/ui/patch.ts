export interface PatchLine {
  index: number;
  kind: 'hunk' | 'same' | 'added' | 'removed';
  text: string;
  before?: number;
  after?: number;
  /** For an added line, the removed line that it most likely replaces, and the reverse for a removed line. */
  counterpart?: string;
}

/** Parses a unified diff of a single text. */
export function parsePatch(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let [before, after] = [0, 0];
  let unpaired: PatchLine[] = [];
  for (const line of patch.split('\n')) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const [index, text] = [lines.length, line.slice(1)];
    if (hunk) {
      [before, after, unpaired] = [Number(hunk[1]), Number(hunk[2]), []];
      lines.push({ index, kind: 'hunk', text: line });
    } else if (index > 0 && line.startsWith('-')) {
      const removed: PatchLine = { index, kind: 'removed', text, before: before++ };
      unpaired.push(removed);
      lines.push(removed);
    } else if (index > 0 && line.startsWith('+')) {
      const removed = unpaired.shift();
      if (removed) removed.counterpart = text;
      lines.push({ index, kind: 'added', text, after: after++, counterpart: removed?.text });
    } else if (index > 0 && line.startsWith(' ')) {
      unpaired = [];
      lines.push({ index, kind: 'same', text, before: before++, after: after++ });
    }
  }
  return lines;
}
