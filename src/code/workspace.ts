import { sep } from 'node:path';
import { Lru, type Project } from '../base/index.ts';
import type { Exclusion, SourceRequest } from '../context/index.ts';
import { type ExclusionCause, leftOut } from './files/left-out.ts';
import type { Listing } from './files/listing.ts';
import type { PathRules } from './files/path-rules.ts';
import { readSource } from './files/read-source.ts';
import type { WalkEntry } from './files/walk.ts';
import { Graph } from './graph/graph.ts';
import { layoutOf } from './graph/layout.ts';
import type { CodeIndex } from './search/code-index.ts';
import type { RecordCache } from './search/record-cache.ts';
import { SourceFile } from './source-file.ts';

const CACHED_CHARACTERS = 24_000_000;

interface CachedFile {
  file: SourceFile;
  decodingNote: string | undefined;
  /** The index that was current when the file was last read. While that index is in use, the file has not changed. */
  readUnder: WeakRef<CodeIndex>;
}

/** Caches recently read files with their symbols, so that a long-running process parses each file once. */
export class FileCache extends Lru<CachedFile> {
  constructor() {
    super(CACHED_CHARACTERS);
  }
}

interface WorkspaceOptions {
  request: SourceRequest;
  project: Project;
  rules: PathRules;
  listing: Listing;
  index: CodeIndex;
  records: RecordCache;
  cache: FileCache;
  maxFileBytes: number;
}

/** A project as one task sees it. All files are read through the workspace, which records why any file is left out. */
export class Workspace {
  readonly request: SourceRequest;
  readonly project: Project;
  readonly rules: PathRules;
  readonly entries: readonly WalkEntry[];
  readonly index: CodeIndex;
  readonly records: RecordCache;
  readonly maxFileBytes: number;
  readonly graph: Graph = new Graph(this);
  readonly notes: string[] = [];
  readonly #cache: FileCache;
  readonly #opened = new Map<string, SourceFile>();
  readonly #causes = new Map<string, ExclusionCause>();
  readonly #blocked = new Map<string, ExclusionCause>();
  readonly #named = new Set<string>();
  readonly #decodingNotes = new Map<string, string>();

  constructor({ request, project, rules, listing, index, records, cache, maxFileBytes }: WorkspaceOptions) {
    this.request = request;
    this.project = project;
    this.rules = rules;
    this.entries = listing.entries;
    this.index = index;
    this.records = records;
    this.maxFileBytes = maxFileBytes;
    this.#cache = cache;
    for (const files of [listing.entries, index.unusable]) {
      for (const { path, cause } of files) if (cause) this.#causes.set(path, cause);
    }
  }

  /** Returns why retrieval leaves out the path or a folder above it, if it does. */
  causeOf(path: string): ExclusionCause | undefined {
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    const above = folders.flatMap((folder) => [folder, folder.slice(0, -1)]);
    return [path, `${path}/`, ...above].map((place) => this.#causes.get(place)).find(Boolean);
  }

  /** Reads a file, unless a rule blocks it. Generated and git-ignored files can be read. */
  open(path: string): SourceFile | undefined {
    const known = this.#opened.get(path);
    if (known) return known;
    const cached = this.blockingCause(path) ?? this.#read(path);
    if (typeof cached === 'string') return void this.#causes.set(path, cached);
    const { file, decodingNote } = cached;
    file.useRecords(this.records);
    this.#opened.set(path, file);
    this.#causes.delete(path);
    if (decodingNote) this.#decodingNotes.set(path, decodingNote);
    return file;
  }

  #read(path: string): CachedFile | ExclusionCause {
    const key = `${this.project.root}\0${path}`;
    const cached = this.#cache.get(key);
    // The index does not track files outside it, such as those that git ignores, so they are read again every time.
    if (cached?.readUnder.deref() === this.index && layoutOf(this.index).paths().has(path)) return cached;
    const content = readSource(this.project.root + sep + path, this.maxFileBytes);
    if (content.text === undefined) return content.cause;
    const file = cached?.file.text === content.text ? cached.file : new SourceFile(path, content.text);
    const entry = { file, decodingNote: content.note, readUnder: new WeakRef(this.index) };
    return this.#cache.set(key, entry, content.text.length + key.length);
  }

  /** Returns the notes for the receipt of a packet that shows part of this file. */
  async notesOn(file: SourceFile, isWhole: boolean): Promise<string[]> {
    const decoding = this.#decodingNotes.get(file.path);
    const unparsed = !isWhole && (await file.whyUnparsed());
    return [
      ...(decoding ? [`${file.path} ${decoding}.`] : []),
      ...(unparsed ? [`${file.path} was cut by lines and its calls were not followed, because ${unparsed}.`] : []),
    ];
  }

  /** Returns why the path must not be read even if the task names it, or undefined if it may be read. */
  blockingCause(path: string): ExclusionCause | undefined {
    return (
      this.rules.blockingCause(path) ??
      this.#blocked.get(path) ??
      (this.causeOf(path) === 'docketIgnored' ? 'docketIgnored' : undefined)
    );
  }

  block(path: string, cause: ExclusionCause): void {
    this.#blocked.set(path, cause);
  }

  /** Records that the task asked for a path, so that the user is told if it is left out. */
  markNamed(path: string, cause?: ExclusionCause): void {
    this.#named.add(path);
    if (cause) this.#causes.set(path, cause);
  }

  exclusions(): Exclusion[] {
    return [...this.#causes].map(([path, cause]) =>
      this.#named.has(path) ? { ...leftOut(path, cause), named: true } : leftOut(path, cause),
    );
  }
}
