/** Lets detectors read a file as it was saved, although a tool has put a number, a path or a mark before each line. */
import { detectWithout, type Omission } from './omissions.ts';
import { anyOf, raw } from './patterns.ts';
import type { Detector } from './types.ts';

const PATH = raw`(?:[A-Za-z]:)?[\w./\\@+-]{1,200}?`;
const PREFIX = anyOf(
  // These are the forms of `cat -n`, `nl`, `grep -n` and the agents' own read tools.
  raw` {0,8}(?:L|Line )?\d{1,7}(?:\t|\\t|→|: ?|-(?!\d)| ?\| ?)`,
  raw`${PATH}(?::\d{1,7}:|-\d{1,7}-(?!\d))`,
  raw`${PATH}\.[a-z]{1,10}:(?! \S|\d)`,
  'Output: ',
);
/** A line also starts after an escaped line break, and at the start of a JSON string. */
const LINE_START = raw`(^|\n|\\n|:")`;
const PREFIXES = new RegExp(`${LINE_START}${PREFIX}`, 'g');
const DIFF_MARKS = new RegExp(`${LINE_START}[-+ ]`, 'g');
const LINE_NUMBER = /^\d{1,7}(?:\t|\\t|→)/;

function findPrefixes(text: string): Omission[] {
  const hunk = text.indexOf('@@ -');
  return Array.from(text.matchAll(hunk < 0 ? PREFIXES : DIFF_MARKS), ({ 0: whole, 1: before = '', index }) => ({
    start: index + before.length,
    end: index + whole.length,
  })).filter(({ start }) => start > hunk);
}

/** What looks like a prefix may be part of the file, so the text is read both with and without them. */
export const withAndWithoutLinePrefixes =
  (detect: Detector): Detector =>
  (text) => {
    const prefixes = findPrefixes(text);
    if (prefixes.length === 0) return detect(text);
    // The padding before a line's number looks like indentation, so a block of YAML would seem to go on to the end.
    const asItIs = detect(text).filter(({ start }) => !LINE_NUMBER.test(text.slice(start, start + 10)));
    return asItIs.concat(detectWithout(prefixes, text, detect));
  };
