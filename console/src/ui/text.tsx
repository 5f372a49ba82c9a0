import { useState } from 'react';
import { annotate } from './annotate.tsx';
import { number } from './format.ts';
import { Button } from './forms.tsx';
import { useShowMore } from './lists.tsx';

export function StoredText({ text, mono, first = 4000 }: { text: string; mono?: boolean; first?: number }) {
  const [limit, setLimit] = useState(first);
  return (
    <>
      <div className={mono ? 'text mono' : 'text'}>{annotate(text.slice(0, limit))}</div>
      {text.length > limit && (
        <div className="more">
          <Button onClick={() => setLimit(limit * 8)}>Show more ({number(text.length - limit)} characters left)</Button>
        </div>
      )}
    </>
  );
}

export function Listing({ text, firstLine = 1 }: { text: string; firstLine?: number }) {
  const lines = text.replace(/\n$/, '').split('\n');
  const [shown, more] = useShowMore(
    lines.map((line, index) => ({ line, at: firstLine + index })),
    500,
  );
  return (
    <>
      <div className="listing">
        {shown.map(({ line, at }) => (
          <div key={at} className="line">
            <span className="line-number" data-number={at} />
            {/* An empty line needs a <br>, or the browser leaves it out of copied text. */}
            <span className="line-text">{line ? annotate(line) : <br />}</span>
          </div>
        ))}
      </div>
      {more}
    </>
  );
}

/**
 * Shows a file path. If space is short, the folders are truncated so that the file name and line numbers stay visible.
 */
export function FilePath({ path }: { path: string }) {
  const end = path.lastIndexOf('/') + 1;
  return (
    <span className="path mono" title={path}>
      <span>{annotate(path.slice(0, end))}</span>
      <span>{annotate(path.slice(end))}</span>
    </span>
  );
}
