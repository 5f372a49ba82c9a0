import { diffWordsWithSpace } from 'diff';
import { type ReactNode, useMemo } from 'react';
import { annotate } from './annotate.tsx';
import { useShowMore } from './lists.tsx';
import { type PatchLine, parsePatch } from './patch.ts';

const SIGNS = { hunk: '', same: '', added: '+', removed: '−' };
const MAX_WORD_EDITS = 40;

export function Diff({ patch }: { patch: string }) {
  const lines = useMemo(() => parsePatch(patch), [patch]);
  const [shown, more] = useShowMore(lines, 400);
  const hasOneHunk = lines.findLastIndex(({ kind }) => kind === 'hunk') === 0;
  return (
    <>
      <div className="listing diff">
        {shown.slice(hasOneHunk ? 1 : 0).map((line) => (
          <div key={line.index} className={`line ${line.kind}`}>
            <span className="line-number" data-number={line.before} />
            <span className="line-number" data-number={line.after} />
            <span className="line-sign">{SIGNS[line.kind]}</span>
            <span className="line-text">{line.text ? highlightChangedWords(line) : <br />}</span>
          </div>
        ))}
      </div>
      {more}
    </>
  );
}

/** Highlights the changed words of a line, if the old and new lines have enough in common for that to help. */
function highlightChangedWords({ kind, text, counterpart }: PatchLine): ReactNode {
  if (counterpart === undefined) return annotate(text);
  const [before, after] = kind === 'added' ? [counterpart, text] : [text, counterpart];
  const words = diffWordsWithSpace(before, after, { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const common = words.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.length), 0);
  if (common * 2 <= Math.min(before.length, after.length)) return annotate(text);
  const Highlight = kind === 'added' ? 'ins' : 'del';
  let offset = 0;
  return words
    .filter((word) => !(kind === 'added' ? word.removed : word.added))
    .map(({ added, removed, value }) => {
      offset += value.length;
      return added || removed ? <Highlight key={offset}>{annotate(value)}</Highlight> : annotate(value);
    });
}
