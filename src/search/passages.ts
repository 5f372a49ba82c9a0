import type { Redactor } from '../redact/index.ts';

/** A range of a text, in UTF-16 offsets. */
export interface PassageRange {
  start: number;
  stop: number;
}

const WHOLE_UP_TO = 900;
const TARGET = 500;

// The places to cut a passage, from best to worst: a paragraph, a line, a sentence, a word.
const BREAKS = [/\n\s*\n/g, /\n/g, /[.!?]\s+|[。！？]/g, /\s+/g];

/** Cuts a long text into passages that cover it. A short one stays whole. */
export function passagesOf(text: string): PassageRange[] {
  const passages: PassageRange[] = [];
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
  // The text has no break, so it is cut anywhere except inside a placeholder or a surrogate pair.
  const opening = window.lastIndexOf('[REDACTED:', TARGET);
  if (opening > TARGET - 80) return opening;
  return /[\ud800-\udbff]/.test(window.charAt(TARGET - 1)) ? TARGET + 1 : TARGET;
}

const AROUND_CUT = 300;

/**
 * Widens a span whose start or end lies inside a secret. A project's rules mask stored text only when it is read, and
 * would miss half a secret.
 */
export function withWholeSecrets(text: string, { start, stop }: PassageRange, redact: Redactor): PassageRange {
  const secretAt = (cut: number): PassageRange | undefined => {
    if (cut === 0 || cut >= text.length) return undefined;
    const from = Math.max(0, cut - AROUND_CUT);
    const { findings } = redact(text.slice(from, cut + AROUND_CUT));
    const found = findings.find(({ start, end }) => from + start < cut && cut < from + end);
    return found && { start: from + found.start, stop: from + found.end };
  };
  return { start: secretAt(start)?.start ?? start, stop: secretAt(stop)?.stop ?? stop };
}

/** Joins the chosen passages in their order, with a mark wherever text is left out. */
export function excerptOf(text: string, spans: readonly PassageRange[], redact?: Redactor): string {
  let excerpt = '';
  let done = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const { start, stop } = redact ? withWholeSecrets(text, span, redact) : span;
    excerpt += (start > done ? '[…] ' : '') + text.slice(Math.max(start, done), stop);
    done = stop;
  }
  return done < text.length ? `${excerpt}[…]` : excerpt;
}
