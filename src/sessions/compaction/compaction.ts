/**
 * Decides which of a conversation's messages are shortened or folded. It acts only when the room is used up, and then frees
 * much of it, so that requests in between start with the same bytes. The same messages always give the same result.
 */
import { formatNumber, sum } from '../../base/index.ts';
import { Digest, type FoldedMessage } from './digest.ts';

/** One item of a history: a message, or several that a protocol holds together. */
export interface HistoryItem {
  /** `tool` if it holds any tool's result. */
  role: 'user' | 'assistant' | 'tool';
  tokens: number;
  /** Its size once its results are stubs. */
  stubTokens: number;
  messages: Omit<FoldedMessage, 'turn'>[];
}

/** A result of fewer tokens than this is no larger than its stub. */
export const STUB_TOKENS = 40;

// These are shares of the room.
const QUOTES_SHARE = 0.15;
const NOTES_SHARE = 0.1;
const KEPT_WHOLE = 0.15;
const FULL_AFTER_STUBBING = 0.7;
const LEFT_AFTER_FOLDING = 0.35;
/** The digest's first and last lines and its headings take about this many tokens. */
const DIGEST_FRAME = 90;
const NOTES_FRAME = 20;
/** A model writes no more than this in a reasonable time. */
const MOST_NOTE_TOKENS = 1500;
/** A summarizer is sent at most this many times the room. */
const SUMMARIZER_INPUT = 2;

/** `turn` is given where the model may have the tool that brings the result back. */
export const stubOf = (tokens: number, turn?: number): string =>
  `[Docket shortened this result of ${formatNumber(tokens)} tokens.${turn ? ` The tool recall_turns gives it back: turn ${turn}.` : ''}]`;

export class Compaction {
  /** How many items from the start are in the digest. */
  folded = 0;
  /** How many items from the start have stubs for their results, or are folded. */
  stubbed = 0;
  readonly digest: Digest;
  readonly #room: number;
  readonly #forNotes: number;
  /** The items after the folded ones. */
  #live: (HistoryItem & { turn: number })[] = [];
  #tokens = 0;

  /** With `hasNotes`, a part of the room is kept free for a summarizer's notes, whether it writes any or not. */
  constructor(room: number, hasNotes: boolean) {
    this.#room = room;
    this.#forNotes = hasNotes ? Math.min(Math.floor(room * NOTES_SHARE), MOST_NOTE_TOKENS) : 0;
    this.digest = new Digest({
      quotes: room * QUOTES_SHARE - DIGEST_FRAME,
      notes: this.#forNotes - NOTES_FRAME,
      input: room * SUMMARIZER_INPUT,
    });
  }

  /** How many items it has been given. */
  get length(): number {
    return this.folded + this.#live.length;
  }

  /** Gives the turn of an item that is not folded. */
  turnOf(index: number): number {
    return this.#live[index - this.folded]?.turn ?? 0;
  }

  add(item: HistoryItem): void {
    const turn = Math.max(1, (this.#live.at(-1)?.turn ?? 0) + Number(item.role === 'user'));
    this.#live.push({ ...item, turn });
    this.#tokens += item.tokens;
    const besideDigest = this.#room * (1 - QUOTES_SHARE) - this.#forNotes;
    const room = this.folded > 0 ? besideDigest : this.#room;
    if (this.#tokens <= room) return;

    this.#stubBefore(this.#startOfLast(this.#room * KEPT_WHOLE));
    if (this.#tokens > room * FULL_AFTER_STUBBING) {
      const end = this.#startOfLast(this.#room * LEFT_AFTER_FOLDING - this.#forNotes);
      // The request that the model is working on stays whole for as long as its turn fits.
      const asked = this.#live.findLastIndex(({ role }) => role === 'user');
      const fits = asked >= 0 && sum(this.#live.slice(asked), ({ tokens }) => tokens) <= room * FULL_AFTER_STUBBING;
      this.#foldBefore(fits ? Math.min(end, asked) : end);
    }
    // The latest step alone may be too large, if it called several tools at once.
    if (this.#tokens > besideDigest) this.#stubBefore(this.#live.length - 1);
  }

  /**
   * Finds where the longest end of the history starts that has at most so many tokens. It holds the latest step at least.
   * It starts with a user's message if it can, and never between a call and its result.
   */
  #startOfLast(most: number): number {
    let [tokens, atStep, atTurn] = [0, this.#live.length, this.#live.length];
    for (let at = this.#live.length - 1; at >= 0; at--) {
      const [before, item] = [this.#live[at - 1], this.#live[at]];
      tokens += item?.tokens ?? 0;
      if (tokens > most && atStep < this.#live.length) break;
      if (item?.role === 'user') [atStep, atTurn] = [at, at];
      else if (item?.role === 'assistant' && before?.role !== 'assistant') atStep = at;
    }
    return atTurn < this.#live.length ? atTurn : atStep % this.#live.length;
  }

  #stubBefore(end: number): void {
    for (const item of this.#live.slice(0, end)) item.tokens = Math.min(item.tokens, item.stubTokens);
    this.stubbed = Math.max(this.stubbed, this.folded + end);
    this.#tokens = sum(this.#live, ({ tokens }) => tokens);
  }

  #foldBefore(end: number): void {
    const gone = this.#live.splice(0, end);
    this.digest.add(gone.flatMap(({ messages, turn }) => messages.map((message) => ({ ...message, turn }))));
    this.folded += end;
    this.stubbed = Math.max(this.stubbed, this.folded);
    this.#tokens = sum(this.#live, ({ tokens }) => tokens);
  }
}
