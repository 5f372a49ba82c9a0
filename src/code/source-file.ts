import { once, splitLines } from '../base/index.ts';
import { placeholderFor, type Redactor } from '../redact/index.ts';
import { isNotebook } from './files/notebook.ts';
import { type Chunk, cutIntoChunks } from './outline/chunks.ts';
import { symbolsOf } from './outline/definitions.ts';
import { grammarOf, languageOf, unparsedLanguageOf } from './outline/languages.ts';
import { readSyntax } from './outline/read-syntax.ts';
import { markdownSections, notebookCells } from './outline/sections.ts';
import type { CodeSymbol, LineRange } from './outline/symbol.ts';
import { type Declaration, type FileSyntax, lastStartingBy } from './outline/syntax.ts';
import { decodeSyntax, encodeSyntax, isRecordOf } from './outline/syntax-record.ts';
import type { RecordCache } from './search/record-cache.ts';

export interface ParsedFile {
  syntax: FileSyntax;
  symbols: Map<Declaration, CodeSymbol>;
}

/** A file's text, with its syntax, symbols, chunks and redacted lines, each computed on demand. */
export class SourceFile {
  readonly path: string;
  readonly text: string;
  readonly lines: string[];
  readonly #masked = new WeakMap<Redactor, (string | undefined)[]>();
  #stored: { record: Buffer | undefined; records: RecordCache } | undefined;
  /** The last parse record that was found to match the text. It is remembered because each check hashes the text. */
  #checkedRecord: Buffer | undefined;
  #isParsed = false;

  constructor(path: string, text: string) {
    this.path = path;
    this.text = text;
    this.lines = splitLines(text);
  }

  /** Lets the file reuse a parse from an earlier run, and store a new one. */
  useRecords(records: RecordCache): void {
    if (this.#isParsed || !grammarOf(this.path)) return;
    // The record is read now, because the file may outlive the connection of the task that opened it.
    this.#stored = { record: records.get('syntax', this.path), records };
  }

  /** Whether `parsed` would have to run the parser. */
  needsParser(): boolean {
    return !this.#isParsed && grammarOf(this.path) !== undefined && !this.#currentRecord();
  }

  /** Accepts a parse record that another thread produced. */
  adoptParse(record: Buffer): void {
    if (!this.#stored) return;
    this.#stored.record = record;
    this.#stored.records.set('syntax', this.path, record);
  }

  #currentRecord(): Buffer | undefined {
    const record = this.#stored?.record;
    if (record && record !== this.#checkedRecord && isRecordOf(this.text, record)) this.#checkedRecord = record;
    return record === this.#checkedRecord ? record : undefined;
  }

  /** Parses the file, or decodes its stored parse. Returns undefined if there is no grammar or the parser gave up. */
  readonly parsed = once(async (): Promise<ParsedFile | undefined> => {
    const language = grammarOf(this.path);
    const [record, records] = [this.#currentRecord(), this.#stored?.records];
    this.#stored = undefined;
    this.#checkedRecord = undefined;
    this.#isParsed = true;
    if (!language) return undefined;
    const syntax = record ? decodeSyntax(record) : await readSyntax(this.text, language);
    if (!record) records?.set('syntax', this.path, encodeSyntax(this.text, syntax));
    return syntax && { syntax, symbols: symbolsOf(this, syntax, language) };
  });

  /** Returns the symbols in order of their start, outer ones first. */
  readonly symbols = once(async (): Promise<CodeSymbol[]> => {
    if (isNotebook(this.path)) return notebookCells(this.lines);
    if (languageOf(this.path) === 'markdown') return markdownSections(this.lines);
    return [...((await this.parsed())?.symbols.values() ?? [])];
  });

  /** Explains why a code file has no symbols. Returns undefined for parsed files, prose, config and data. */
  async whyUnparsed(): Promise<string | undefined> {
    if (grammarOf(this.path)) return (await this.parsed()) ? undefined : 'the parser gave up on it';
    const language = unparsedLanguageOf(this.path);
    return language && `Docket does not parse ${language}`;
  }

  readonly chunks = once(
    async (): Promise<Chunk[]> =>
      cutIntoChunks(
        this.lines,
        (await this.symbols()).filter(({ isMinor }) => !isMinor),
      ),
  );

  /** Returns the offset at which each line starts. */
  readonly lineStarts = once((): number[] => {
    const starts = [0];
    for (let at = this.text.indexOf('\n'); at >= 0; at = this.text.indexOf('\n', at + 1)) starts.push(at + 1);
    return starts;
  });

  /** Returns the 1-based number of the line that contains an offset. */
  lineAt(offset: number): number {
    const starts = this.lineStarts();
    return lastStartingBy(starts.length, (index) => starts[index], offset) + 1;
  }

  /**
   * Returns the redacted lines, with the line numbers unchanged. The whole file is scanned, because an excerpt could
   * separate a secret from the name that identifies it. A multi-line secret leaves its placeholder on its first line,
   * and its other lines are undefined.
   */
  maskedLines(redact: Redactor): readonly (string | undefined)[] {
    let lines = this.#masked.get(redact);
    if (!lines) {
      lines = this.#mask(redact);
      this.#masked.set(redact, lines);
    }
    return lines;
  }

  /** Returns a range of redacted lines as one string. */
  maskedText(redact: Redactor, { start, end }: LineRange): string {
    const lines = this.maskedLines(redact);
    // A whole file without secrets is returned as a slice, which shares memory with its text. That matters when a
    // packet holds every file of a project.
    if (lines === this.lines && start === 1 && end >= lines.length) {
      return this.text.endsWith('\n') ? this.text.slice(0, -1) : this.text;
    }
    return lines
      .slice(start - 1, end)
      .filter((line) => line !== undefined)
      .join('\n');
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
