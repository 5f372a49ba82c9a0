// If a server has no parser for a model's reasoning, the reasoning comes before the answer, between these tags.
const OPENING = '<think>';
const CLOSING = '</think>';

/** Removes a leading <think> block. A block that is never closed is kept, because it is all that the model wrote. */
export function withoutThoughts(text: string): string {
  const end = text.trimStart().startsWith(OPENING) ? text.indexOf(CLOSING) : -1;
  return end < 0 ? text : text.slice(end + CLOSING.length).trimStart();
}

/**
 * Streams the result of `withoutThoughts`, passing on each piece as early as possible. Call `end` after the last piece.
 */
export function thoughtFilter(onText: (text: string) => void): { onText(piece: string): void; end(): void } {
  let state: 'unknown' | 'thinking' | 'spacing' | 'answering' = 'unknown';
  let held = '';
  let tail = '';
  const release = (text: string): void => {
    [state, held] = ['answering', ''];
    if (text) onText(text);
  };
  return {
    onText(piece) {
      if (state === 'answering') return onText(piece);
      held += piece;
      if (state === 'unknown') {
        const start = held.trimStart().slice(0, OPENING.length);
        if (start === OPENING) state = 'thinking';
        else if (!OPENING.startsWith(start)) return release(held);
      }
      // Only the newest text is searched for the closing tag, because searching the whole buffer for every piece would
      // take quadratic time.
      const recent = tail + piece;
      tail = recent.slice(-CLOSING.length);
      if (state === 'thinking' && recent.includes(CLOSING)) [state, held] = ['spacing', withoutThoughts(held)];
      if (state === 'spacing' && held.trim()) release(held.trimStart());
    },
    end: () => release(state === 'spacing' ? '' : held),
  };
}
