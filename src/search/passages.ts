/** UTF-16 offsets into a text. */
export interface Span {
  start: number;
  stop: number;
}

const WHOLE_UP_TO = 900;
const TARGET = 500;

// From the best place to cut to the worst: a paragraph, a line, a sentence, a word.
const BREAKS = [/\n\s*\n/g, /\n/g, /[.!?]\s+|[。！？]/g, /\s+/g];

/** Cuts a long text into passages that cover it. A short one stays whole. */
export function passagesOf(text: string): Span[] {
  const passages: Span[] = [];
  let start = 0;
  while (text.length - start > WHOLE_UP_TO) {
    const stop = start + bestBreak(text.slice(start, start + WHOLE_UP_TO));
    passages.push({ start, stop });
    start = stop;
  }
  return [...passages, { start, stop: text.length }];
}

function bestBreak(window: string): number {
  for (const pattern of BREAKS) {
    const ends = [...window.matchAll(pattern)]
      .map((match) => match.index + match[0].length)
      .filter((end) => end > TARGET / 3);
    if (ends.length > 0)
      return ends.reduce((best, end) => (Math.abs(end - TARGET) < Math.abs(best - TARGET) ? end : best));
  }
  // Never within a character or a placeholder.
  const opening = window.lastIndexOf('[REDACTED:', TARGET);
  if (opening > TARGET - 80) return opening;
  return /[\ud800-\udbff]/.test(window.charAt(TARGET - 1)) ? TARGET + 1 : TARGET;
}

/** The chosen passages in their order, with a mark wherever text is left out. */
export function excerptOf(text: string, spans: readonly Span[]): string {
  let excerpt = '';
  let done = 0;
  for (const { start, stop } of spans.toSorted((a, b) => a.start - b.start)) {
    excerpt += (start > done ? '[…] ' : '') + text.slice(start, stop);
    done = stop;
  }
  return done < text.length ? `${excerpt}[…]` : excerpt;
}
