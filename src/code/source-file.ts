import { once, splitLines } from '../base/index.ts';
import { placeholderFor, type Redactor } from '../redact/index.ts';
import { isNotebook } from './files/notebook.ts';
import { type Chunk, cutIntoChunks } from './outline/chunks.ts';
import { parseCalls, parseDefinitions } from './outline/definitions.ts';
import { grammarOf, languageOf } from './outline/languages.ts';
import { markdownSections, notebookCells } from './outline/sections.ts';
import type { Call, CodeSymbol } from './outline/symbol.ts';

/** A file's text, and what is worked out from it on demand. */
export class SourceFile {
  readonly path: string;
  readonly text: string;
  readonly lines: string[];
  readonly #masked = new WeakMap<Redactor, (string | undefined)[]>();

  constructor(path: string, text: string) {
    this.path = path;
    this.text = text;
    this.lines = splitLines(text);
  }

  readonly symbols = once(async (): Promise<CodeSymbol[]> => {
    if (isNotebook(this.path)) return notebookCells(this.lines);
    if (languageOf(this.path) === 'markdown') return markdownSections(this.lines);
    const grammar = grammarOf(this.path);
    return grammar ? parseDefinitions(this.text, this.lines, grammar) : [];
  });

  readonly chunks = once(
    async (): Promise<Chunk[]> =>
      cutIntoChunks(
        this.lines,
        (await this.symbols()).filter(({ isConstant }) => !isConstant),
      ),
  );

  /** Chunks made without parsing. */
  readonly windows = once((): Chunk[] => cutIntoChunks(this.lines, []));

  readonly calls = once(async (): Promise<Call[]> => {
    const grammar = grammarOf(this.path);
    return grammar ? parseCalls(this.text, grammar) : [];
  });

  /**
   * The lines after redaction, each at its own number. The file is scanned whole, because a cut could part a secret
   * from what gives it away. A secret over several lines leaves its placeholder on the first, and the others undefined.
   */
  maskedLines(redact: Redactor): readonly (string | undefined)[] {
    let lines = this.#masked.get(redact);
    if (!lines) {
      lines = this.#mask(redact);
      this.#masked.set(redact, lines);
    }
    return lines;
  }

  #mask(redact: Redactor): (string | undefined)[] {
    const { findings } = redact(this.text);
    if (findings.length === 0) return this.lines;
    const lines: (string | undefined)[] = [''];
    let current = 0;
    const append = (text: string): void => {
      const [first, ...rest] = text.split('\n');
      lines[current] = `${lines[current]}${first}`;
      for (const line of rest) current = lines.push(line) - 1;
    };
    let done = 0;
    for (const finding of findings) {
      append(this.text.slice(done, finding.start) + placeholderFor(finding));
      for (const _ of this.text.slice(finding.start, finding.end).matchAll(/\n/g)) lines.push(undefined);
      done = finding.end;
    }
    append(this.text.slice(done));
    return lines.slice(0, this.lines.length);
  }
}
