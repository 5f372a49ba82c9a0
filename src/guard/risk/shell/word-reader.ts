import type { ShellWord, WordPart } from './steps.ts';

/** Maps the start offset of each node of one type to its end offset. */
type Ends = ReadonlyMap<number, number>;

const MAX_DEPTH = 20;
const NAME = /[A-Za-z_]\w*|[\d@*#?$!-]/y;
const BRACED_NAME = /([#!]?(?:\w+|[@*#?$!-]))(?:\[(?:(@)|[*\d])\])?(:?[-=?+]|@P)?/y;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', a: '', b: '', e: '', E: '', f: '', v: '' };

/** Decodes the escapes of `$'…'`, printf and most programming languages. */
export const decodeEscapes = (text: string): string =>
  text.replace(/\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|[0-7]{1,3}|.)/gs, (_, code: string) => {
    if (!/^([0-7]|[xuU].)/.test(code)) return ESCAPES[code] ?? code;
    const point = /^\d/.test(code) ? Number.parseInt(code, 8) & 0xff : Number.parseInt(code.slice(1), 16);
    return point < 0xd800 ? String.fromCharCode(point) : '\uFFFD';
  });

/**
 * Splits ranges of a script into words. The grammar finds commands and substitutions well, but misplaces word
 * boundaries around backslashes, braces and line breaks, which is exactly where a command could be hidden.
 */
export class WordReader {
  isWellFormed = true;
  readonly #source: string;
  readonly #substitutions: Ends;
  readonly #arithmetic: Ends;
  #at = 0;
  #end = 0;

  constructor(source: string, substitutions: Ends = new Map(), arithmetic: Ends = new Map()) {
    this.#source = source;
    this.#substitutions = substitutions;
    this.#arithmetic = arithmetic;
  }

  /** Reads the words of each line in a range. */
  lines(start: number, end: number): ShellWord[][] {
    [this.#at, this.#end] = [start, end];
    const lines: ShellWord[][] = [[]];
    while (this.#at < end) {
      if (this.#take('\n')) lines.push([]);
      else if (this.#next === '#') this.#until('\n', false);
      else if (!this.#take(' ') && !this.#take('\t') && !this.#take('\r') && !this.#take('\\\n')) {
        lines.at(-1)?.push(this.#parts(' \t\r\n', false, 0));
      }
    }
    return lines;
  }

  /** Reads the body of a here-document, in which quotes have no special meaning. */
  document(start: number, end: number): ShellWord {
    [this.#at, this.#end] = [start, end];
    return this.#parts('', true, 0);
  }

  get #next(): string {
    return this.#source.charAt(this.#at);
  }

  #take(text: string): boolean {
    const found = this.#at < this.#end && this.#source.startsWith(text, this.#at);
    if (found) this.#at += text.length;
    return found;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#source);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  #until(closer: string, hasEscapes: boolean): string {
    const start = this.#at;
    while (this.#at < this.#end && this.#next !== closer) this.#at += hasEscapes && this.#next === '\\' ? 2 : 1;
    return this.#source.slice(start, this.#at);
  }

  #closedBy<Inside>(closer: string, inside: Inside): Inside {
    if (!this.#take(closer)) this.isWellFormed = false;
    return inside;
  }

  #parts(stops: string, quoted: boolean, depth: number): ShellWord {
    const word: ShellWord = [];
    if (depth > MAX_DEPTH) [this.isWellFormed, this.#at] = [false, this.#end];
    while (this.#at < this.#end && !stops.includes(this.#next)) {
      for (const part of this.#piece(quoted, depth)) {
        const last = word.at(-1);
        if (part.kind === 'text' && last?.kind === 'text' && last.quoted === part.quoted) last.text += part.text;
        else word.push(part);
      }
    }
    return word;
  }

  #piece(quoted: boolean, depth: number): WordPart[] {
    const text = (value: string, isQuoted = true): WordPart[] => [{ kind: 'text', text: value, quoted: isQuoted }];
    if (this.#take('\\\n')) return [];
    if (this.#take('\\')) {
      const escaped = this.#source.charAt(this.#at++);
      return text(quoted && !'$`"\\'.includes(escaped) ? `\\${escaped}` : escaped);
    }
    if (this.#take('`')) {
      const script = this.#closedBy('`', this.#until('`', true)).replace(/\\([$`\\])/g, '$1');
      return [{ kind: 'substitution', script, quoted }];
    }
    if (!quoted) {
      if (this.#take("'")) return text(this.#closedBy("'", this.#until("'", false)));
      if (this.#take("$'")) return text(decodeEscapes(this.#closedBy("'", this.#until("'", true))));
      if (this.#take('"') || this.#take('$"')) {
        const inside = this.#closedBy('"', this.#parts('"', true, depth + 1));
        return inside.length > 0 ? inside : text('');
      }
      if (this.#take('=(')) return [...text('=', false), ...this.#closedBy(')', this.#parts(')', false, depth + 1))];
      const direction = this.#next;
      if (this.#take('<(') || this.#take('>(')) return [{ kind: 'process', script: this.#script(), direction }];
    }
    if (this.#take('$')) return this.#expansion(quoted, depth) ?? text('$');
    return text(this.#source.charAt(this.#at++), quoted);
  }

  #expansion(quoted: boolean, depth: number): WordPart[] | undefined {
    const arithmeticEnd = this.#arithmetic.get(this.#at - 1);
    if (arithmeticEnd !== undefined) {
      const outerEnd = this.#end;
      this.#end = arithmeticEnd;
      const operand = this.#parts('', true, depth + 1);
      this.#end = outerEnd;
      return [{ kind: 'variable', name: '#', operator: '', operand, quoted }];
    }
    if (this.#take('(')) return [{ kind: 'substitution', script: this.#script(), quoted }];
    if (this.#take('{')) {
      const [, name = '', all = '', operator = ''] = this.#match(BRACED_NAME) ?? [];
      const operand = this.#closedBy('}', this.#parts('}', quoted, depth + 1));
      // `@P` marks the script as malformed, because a variable that is expanded as a prompt runs the substitutions in
      // its value.
      if (operator === '@P') this.isWellFormed = false;
      return [{ kind: 'variable', name: name + all, operator, operand, quoted }];
    }
    const name = this.#at < this.#end ? this.#match(NAME)?.[0] : undefined;
    return name ? [{ kind: 'variable', name, operator: '', operand: [], quoted }] : undefined;
  }

  #script(): string {
    const start = this.#at;
    const end = this.#substitutions.get(start - 2);
    // If the grammar overlooked this substitution, as it does in an indented here-document, it is read up to the next
    // `)`.
    if (end === undefined) return this.#closedBy(')', this.#until(')', true));
    this.#at = Math.max(start, end);
    return this.#source.slice(start, end - 1);
  }
}
