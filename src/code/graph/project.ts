import { posix } from 'node:path';
import type { ProjectLayout } from '../languages/language.ts';
import type { CodeIndex } from '../search/code-index.ts';
import type { SourceFile } from '../source-file.ts';
import { type IndexLayout, layoutOf } from './layout.ts';
import { Packages } from './packages.ts';

/** The part of a workspace that the graph needs: the term index, and a way to read the files in it. */
export interface IndexedFiles {
  readonly index: CodeIndex;
  open(path: string): SourceFile | undefined;
}

/** The graph's view of the project, which has only the files in the task's index. */
export class ProjectIndex implements ProjectLayout {
  readonly #files: IndexedFiles;
  readonly packages: Packages = new Packages(this);

  constructor(files: IndexedFiles) {
    this.#files = files;
  }

  get layout(): IndexLayout {
    return layoutOf(this.#files.index);
  }

  /** Returns all paths, sorted. */
  paths(): ReadonlySet<string> {
    return this.layout.paths();
  }

  /**
   * Finds the files whose text may contain the name. Case and word endings are ignored, so there are false positives.
   */
  filesMentioning(name: string): ReadonlySet<string> {
    return this.layout.filesMentioning(name);
  }

  has(path: string): boolean {
    return this.paths().has(path);
  }

  filesIn(folder: string): readonly string[] {
    return this.layout.byFolder().get(folder === '.' ? '' : `${folder}/`) ?? [];
  }

  filesUnder(folder: string): string[] {
    return [...this.paths()].filter((path) => folder === '.' || path.startsWith(`${folder}/`));
  }

  endingWith(suffix: string): readonly string[] {
    const named = this.layout.byFileName().get(posix.basename(suffix)) ?? [];
    return named.filter((path) => path === suffix || path.endsWith(`/${suffix}`));
  }

  open(path: string): SourceFile | undefined {
    return this.has(path) ? this.#files.open(path) : undefined;
  }

  read(path: string): string | undefined {
    return this.open(path)?.text;
  }
}

/**
 * Returns the name by which other files import a file: its own name, or its folder's if it is the folder's entry file.
 */
export function moduleNameOf(path: string): string {
  const { dir, name } = posix.parse(path.replace(/\.d\.ts$/, '.ts'));
  return /^(index|__init__|init|mod|lib)$/.test(name) ? posix.basename(dir) : name;
}
