import { posix } from 'node:path';
import type { ProjectLayout } from '../languages/language.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';
import { type IndexLayout, layoutOf } from './layout.ts';
import { Packages } from './packages.ts';

/** The graph's view of the project, which has only the files in the task's index. */
export class ProjectIndex implements ProjectLayout {
  readonly #workspace: Workspace;
  readonly packages: Packages = new Packages(this);

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  get layout(): IndexLayout {
    return layoutOf(this.#workspace.index);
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
    return this.has(path) ? this.#workspace.open(path) : undefined;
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
