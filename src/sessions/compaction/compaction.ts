/**
 * Decides which messages of a conversation are shortened to stubs or folded into a digest. It acts only when the token
 * budget (`room`) is full, and then frees a large part of it. Requests between two compactions therefore start with the
 * same bytes, which suits prompt caches. The same messages always give the same result.
 */
import { formatNumber, sum } from '../../base/index.ts';
import { Digest, type FoldedMessage } from './digest.ts';

/** One item of a history: a message, or several messages that a protocol keeps together. */
export interface HistoryItem {
  /** The role is `tool` if the item contains any tool result. */
  role: 'user' | 'assistant' | 'tool';
  tokens: number;
  /** The item's size after its tool results are replaced with stubs. */
  stubTokens: number;
  messages: Omit<FoldedMessage, 'turn'>[];
}

/** The approximate size of a stub. Replacing a smaller tool result would save nothing. */
export const STUB_TOKENS = 40;

// These constants are fractions of the token budget.
const QUOTES_SHARE = 0.15;
const NOTES_SHARE = 0.1;
const KEPT_WHOLE = 0.15;
const FULL_AFTER_STUBBING = 0.7;
const LEFT_AFTER_FOLDING = 0.35;
/** The approximate number of tokens in the digest's first line, last line and headings. */
const DIGEST_OVERHEAD_TOKENS = 90;
const NOTES_OVERHEAD_TOKENS = 20;
/** The limit for a summarizer's notes. A model cannot write more in a reasonable time. */
const MAX_NOTE_TOKENS = 1500;
/** A summarizer's input is limited to this multiple of the token budget. */
const SUMMARIZER_INPUT = 2;

/** Returns the text that replaces a tool result. Pass `turn` if the model may have the `recall_turns` tool. */
export const stubOf = (tokens: number, turn?: number): string =>
  `[Docket shortened this result of ${formatNumber(tokens)} tokens.${turn ? ` The tool recall_turns gives it back: turn ${turn}.` : ''}]`;

export class Compaction {
  /** The number of leading items that are folded into the digest. */
  folded = 0;
  /** The number of leading items that are folded, or whose tool results are replaced with stubs. */
  stubbed = 0;
  readonly digest: Digest;
  readonly #room: number;
  readonly #notesTokens: number;
  /** The items that are not folded. */
  #unfolded: (HistoryItem & { turn: number })[] = [];
  #tokens = 0;

  /** If `hasNotes` is true, part of the budget is reserved for a summarizer's notes, even if none are written. */
  constructor(room: number, hasNotes: boolean) {
    this.#room = room;
    this.#notesTokens = hasNotes ? Math.min(Math.floor(room * NOTES_SHARE), MAX_NOTE_TOKENS) : 0;
    this.digest = new Digest({
      quotes: room * QUOTES_SHARE - DIGEST_OVERHEAD_TOKENS,
      notes: this.#notesTokens - NOTES_OVERHEAD_TOKENS,
      input: room * SUMMARIZER_INPUT,
    });
  }

  /** The number of items that have been added. */
  get length(): number {
    return this.folded + this.#unfolded.length;
  }

  /** Returns the turn number of an item that is not folded. */
  turnOf(index: number): number {
    return this.#unfolded[index - this.folded]?.turn ?? 0;
  }

  add(item: HistoryItem): void {
    const turn = Math.max(1, (this.#unfolded.at(-1)?.turn ?? 0) + Number(item.role === 'user'));
    this.#unfolded.push({ ...item, turn });
    this.#tokens += item.tokens;
    const roomBesideDigest = this.#room * (1 - QUOTES_SHARE) - this.#notesTokens;
    const room = this.folded > 0 ? roomBesideDigest : this.#room;
    if (this.#tokens <= room) return;

    this.#stubBefore(this.#startOfSuffix(this.#room * KEPT_WHOLE));
    if (this.#tokens > room * FULL_AFTER_STUBBING) {
      const end = this.#startOfSuffix(this.#room * LEFT_AFTER_FOLDING - this.#notesTokens);
      // The user's current request is not folded as long as its turn fits.
      const lastRequest = this.#unfolded.findLastIndex(({ role }) => role === 'user');
      const fits =
        lastRequest >= 0 &&
        sum(this.#unfolded.slice(lastRequest), ({ tokens }) => tokens) <= room * FULL_AFTER_STUBBING;
      this.#foldBefore(fits ? Math.min(end, lastRequest) : end);
    }
    // If the history still does not fit, all tool results but the last become stubs. The latest step alone may be too
    // large if it called several tools at once.
    if (this.#tokens > roomBesideDigest) this.#stubBefore(this.#unfolded.length - 1);
  }

  /**
   * Returns the index at which the longest suffix of the history within `maxTokens` starts. The suffix always includes
   * the latest step. It starts at a user message if possible, and never between a tool call and its result.
   */
  #startOfSuffix(maxTokens: number): number {
    let [tokens, atStep, atTurn] = [0, this.#unfolded.length, this.#unfolded.length];
    for (let at = this.#unfolded.length - 1; at >= 0; at--) {
      const [before, item] = [this.#unfolded[at - 1], this.#unfolded[at]];
      tokens += item?.tokens ?? 0;
      if (tokens > maxTokens && atStep < this.#unfolded.length) break;
      if (item?.role === 'user') [atStep, atTurn] = [at, at];
      else if (item?.role === 'assistant' && before?.role !== 'assistant') atStep = at;
    }
    return atTurn < this.#unfolded.length ? atTurn : atStep % this.#unfolded.length;
  }

  #stubBefore(end: number): void {
    for (const item of this.#unfolded.slice(0, end)) item.tokens = Math.min(item.tokens, item.stubTokens);
    this.stubbed = Math.max(this.stubbed, this.folded + end);
    this.#tokens = sum(this.#unfolded, ({ tokens }) => tokens);
  }

  #foldBefore(end: number): void {
    const removed = this.#unfolded.splice(0, end);
    this.digest.add(removed.flatMap(({ messages, turn }) => messages.map((message) => ({ ...message, turn }))));
    this.folded += end;
    this.stubbed = Math.max(this.stubbed, this.folded);
    this.#tokens = sum(this.#unfolded, ({ tokens }) => tokens);
  }
}
