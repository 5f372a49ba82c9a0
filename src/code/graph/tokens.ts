import type { Span } from '../languages/language.ts';
import { lastStartingBy } from '../outline/syntax.ts';

const OPERATOR = String.raw`\.\.\.|\.\.|::|->|=>|&\.|[=!<]=|&&|\|\||\S`;
const NAME = /^(?:[A-Za-z_\u00c0-\uffff]|[$@#`]+[\w\u00c0-\uffff]|\$$)/;
const OPENERS: Record<string, string> = { ')': '(', ']': '[', '}': '{' };

/**
 * A file's code as names and punctuation, without comments and string contents. Expressions are read from tokens and
 * not from the syntax tree. One reader then serves every grammar, macro arguments and markup, and no tree has to be
 * stored.
 */
export class Tokens {
  readonly texts: string[] = [];
  readonly #starts: number[] = [];
  readonly #partners: Int32Array;
  readonly #enclosing: Int32Array;

  constructor(text: string, prose: readonly Span[], identifier: RegExp) {
    const pattern = new RegExp(`${identifier.source}|${OPERATOR}`, 'g');
    let done = 0;
    for (const { startIndex, endIndex } of [...prose, { startIndex: text.length, endIndex: text.length }]) {
      const code = text.slice(done, startIndex);
      for (let match = pattern.exec(code); match; match = pattern.exec(code)) this.#add(match[0], done + match.index);
      // A string is kept as one token, so that `"a".length` has a receiver.
      if (/["']/.test(text.charAt(startIndex))) this.#add('"', startIndex);
      done = endIndex;
    }
    this.#partners = new Int32Array(this.texts.length).fill(-1);
    this.#enclosing = new Int32Array(this.texts.length);
    this.#matchBrackets();
  }

  #add(text: string, start: number): void {
    this.texts.push(text);
    this.#starts.push(start);
  }

  #matchBrackets(): void {
    const outer: number[] = [];
    let top = -1;
    for (let index = 0; index < this.texts.length; index++) {
      const text = this.texts[index];
      this.#enclosing[index] = top;
      if (text === '(' || text === '[' || text === '{') {
        outer.push(top);
        top = index;
      } else if ((text === ')' || text === ']' || text === '}') && OPENERS[text] === this.at(top)) {
        this.#partners[index] = top;
        this.#partners[top] = index;
        top = outer.pop() ?? -1;
      }
    }
  }

  /** Returns a token's text, or an empty string if the index is out of range. */
  at(index: number): string {
    return (index >= 0 && this.texts[index]) || '';
  }

  isName(index: number): boolean {
    return NAME.test(this.at(index));
  }

  offsetOf(index: number): number {
    return this.#starts[index] ?? 0;
  }

  /** Whether a token directly follows the one before it, with no space between them. */
  touchesPrevious(index: number): boolean {
    return this.offsetOf(index - 1) + this.at(index - 1).length === this.offsetOf(index);
  }

  /** Returns the index of the first token that starts at or after an offset. */
  from(offset: number): number {
    return lastStartingBy(this.#starts.length, (index) => this.#starts[index], offset - 1) + 1;
  }

  /** Returns the index of the bracket that matches this one, or -1. */
  partnerOf(index: number): number {
    return this.#partners[index] ?? -1;
  }

  /** Returns the index of the opening bracket that encloses a token, or -1. */
  enclosing(index: number): number {
    return this.#enclosing[index] ?? -1;
  }

  /** Yields the index of every token with this text. */
  *occurrences(text: string): Generator<number> {
    for (let at = this.texts.indexOf(text); at >= 0; at = this.texts.indexOf(text, at + 1)) yield at;
  }
}
