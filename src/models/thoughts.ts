// Reasoning models that a server runs without a parser for it put their thoughts before the answer, in these tags.
const OPENING = '<think>';
const CLOSING = '</think>';

/** Thoughts that never end are all that the model said, so they stay. */
export function withoutThoughts(text: string): string {
  const end = text.trimStart().startsWith(OPENING) ? text.indexOf(CLOSING) : -1;
  return end < 0 ? text : text.slice(end + CLOSING.length).trimStart();
}

/** Passes on the pieces of `withoutThoughts(text)` as soon as they are known. Call `end` after the last piece. */
export function pastThoughts(onText: (text: string) => void): { onText(piece: string): void; end(): void } {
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
      // Searching all that is held for every piece would take quadratic time.
      const recent = tail + piece;
      tail = recent.slice(-CLOSING.length);
      if (state === 'thinking' && recent.includes(CLOSING)) [state, held] = ['spacing', withoutThoughts(held)];
      if (state === 'spacing' && held.trim()) release(held.trimStart());
    },
    end: () => release(state === 'spacing' ? '' : held),
  };
}
