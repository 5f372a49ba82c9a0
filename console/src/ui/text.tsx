import { type ReactNode, useState } from 'react';
import { number } from './format.ts';
import { Button } from './forms.tsx';
import { useBounded } from './lists.tsx';

// Characters that show nothing or reorder their neighbours. Joiners and variation selectors are left to the emoji and
// scripts that need them, unless they come in a run.
const NOTABLE =
  /(\[REDACTED:[\w:.-]{1,100}\])|(?![\t\n\r\u200c\u200d]|\p{VS})[\p{Cc}\p{DI}]|(?<=\p{DI})\p{DI}(?=\p{DI})/gu;
const MOST_MARKS = 2000;

const codePoint = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;

/** Stored text as text, with its placeholders marked and its hidden characters spelt out. */
export function marked(text: string): ReactNode[] {
  const pieces: ReactNode[] = [];
  let end = 0;
  for (const { 0: match, 1: placeholder, index } of text.matchAll(NOTABLE)) {
    if (pieces.length >= 2 * MOST_MARKS) break;
    pieces.push(
      text.slice(end, index),
      <mark key={index} className={placeholder ? 'masked' : 'hidden-character'}>
        {placeholder ?? codePoint(match)}
      </mark>,
    );
    end = index + match.length;
  }
  return [...pieces, text.slice(end).replace(NOTABLE, (match, placeholder) => placeholder ?? `<${codePoint(match)}>`)];
}

export function StoredText({ text, mono, first = 4000 }: { text: string; mono?: boolean; first?: number }) {
  const [limit, setLimit] = useState(first);
  return (
    <>
      <div className={mono ? 'text mono' : 'text'}>{marked(text.slice(0, limit))}</div>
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
  const [shown, more] = useBounded(
    lines.map((line, index) => ({ line, at: firstLine + index })),
    500,
  );
  return (
    <>
      <div className="listing">
        {shown.map(({ line, at }) => (
          <div key={at} className="line">
            <span className="line-number" data-number={at} />
            <span className="line-text">{marked(line)}</span>
          </div>
        ))}
      </div>
      {more}
    </>
  );
}
