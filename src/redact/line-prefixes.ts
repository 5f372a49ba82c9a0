/**
 * Lets detectors read a file as it was saved, even if a tool has put a line number, path or diff marker before each
 * line.
 */
import { detectWithout, type Omission } from './omissions.ts';
import { anyOf, raw, skip, sticky } from './patterns.ts';
import type { Detector } from './types.ts';

const PATH = raw`(?:[A-Za-z]:)?[\w./\\@+-]{1,200}?`;
const PREFIX = anyOf(
  // These are the forms of `cat -n`, `nl`, `grep -n` and the agents' own read tools.
  raw` {0,8}(?:L|Line )?\d{1,7}(?:\t|\\t|→|: ?|-(?!\d)| ?\| ?)`,
  raw`${PATH}(?::\d{1,7}:|-\d{1,7}-(?!\d))`,
  raw`${PATH}\.[a-z]{1,10}:(?! \S|\d)`,
  'Output: ',
);
const TOOL_PREFIX = sticky(PREFIX);
const DIFF_MARK = sticky('[-+ ]');
/** A line also starts after an escaped line break, and at the start of a JSON string. */
const LINE_OPENERS = ['\n', '\\n', ':"'];
const [SPACE, ZERO, CAPITAL_L] = [0x20, 0x30, 0x4c];
const LINE_NUMBER = /^\d{1,7}(?:\t|\\t|→)/;

/**
 * A quick test that lets most lines of source code skip the slower pattern. A prefix starts with a word or a padded
 * number.
 */
function mayHavePrefix(text: string, start: number): boolean {
  let at = start;
  while (at < start + 8 && text.charCodeAt(at) === SPACE) at++;
  const code = text.charCodeAt(at);
  return at === start ? code > SPACE : code === CAPITAL_L || (code >= ZERO && code <= ZERO + 9);
}

function findPrefixes(text: string): Omission[] {
  const hunk = text.indexOf('@@ -');
  const prefixes: Omission[] = [];
  const readAt = (start: number): void => {
    if (hunk < 0 && !mayHavePrefix(text, start)) return;
    const end = skip(hunk < 0 ? TOOL_PREFIX : DIFF_MARK, text, start);
    if (end > start && start > hunk) prefixes.push({ start, end });
  };
  readAt(0);
  for (const opener of LINE_OPENERS) {
    for (let at = text.indexOf(opener); at >= 0; at = text.indexOf(opener, at + 1)) readAt(at + opener.length);
  }
  if (prefixes.length < 2) return prefixes;
  // Overlapping prefixes are dropped. They arise when a Windows path in a prefix contains `\n`, which looks like an
  // escaped line break.
  let readUntil = 0;
  return prefixes
    .sort((a, b) => a.start - b.start)
    .filter(({ start, end }) => {
      if (start < readUntil) return false;
      readUntil = end;
      return true;
    });
}

/** Runs a detector both with and without line prefixes, because what looks like a prefix may be part of the file. */
export const withAndWithoutLinePrefixes =
  (detect: Detector): Detector =>
  (text) => {
    const prefixes = findPrefixes(text);
    if (prefixes.length === 0) return detect(text);
    // Detections that start at a line number are dropped. The number's padding looks like indentation, so a YAML block
    // would seem to run to the end of the text.
    const withPrefixes = detect(text).filter(({ start }) => !LINE_NUMBER.test(text.slice(start, start + 10)));
    return withPrefixes.concat(detectWithout(prefixes, text, detect));
  };
