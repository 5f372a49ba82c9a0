import { posix } from 'node:path';
import { groupBy, memoize, once, splitWords, termsOfWord } from '../../base/index.ts';
import type { ProjectLayout } from '../languages/language.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';
import { Packages } from './packages.ts';

const REMEMBERED_NAMES = 5000;

/** The files that take part in the graph: those in the task's index, and no others. */
export class ProjectIndex implements ProjectLayout {
  readonly #workspace: Workspace;
  readonly packages: Packages = new Packages(this);
  /** The index lists them by path. */
  readonly paths = once((): ReadonlySet<string> => new Set(this.#workspace.index.files.map(({ path }) => path)));
  readonly #byFolder = once(() => groupBy(this.paths(), (path) => path.slice(0, path.lastIndexOf('/') + 1)));
  readonly #byFileName = once(() => groupBy(this.paths(), (path) => path.slice(path.lastIndexOf('/') + 1)));

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** The files whose text may hold the name. Case and word endings are ignored, so some of them do not. */
  readonly naming = memoize((name: string): ReadonlySet<string> => {
    const terms = splitWords(name).flatMap((word) => termsOfWord(word).slice(-1));
    const [first, ...others] = terms.map((term) => this.#workspace.index.postings(term).map(({ file }) => file.path));
    // A name such as `$` has no term, so any file may hold it.
    if (!first) return this.paths();
    const required = others.map((paths) => new Set(paths));
    return new Set(first.filter((path) => required.every((paths) => paths.has(path))));
  }, REMEMBERED_NAMES);

  has(path: string): boolean {
    return this.paths().has(path);
  }

  filesIn(folder: string): readonly string[] {
    return this.#byFolder().get(folder === '.' ? '' : `${folder}/`) ?? [];
  }

  folders(): string[] {
    return [...this.#byFolder().keys()].map((folder) => folder.slice(0, -1) || '.');
  }

  filesUnder(folder: string): string[] {
    return [...this.paths()].filter((path) => folder === '.' || path.startsWith(`${folder}/`));
  }

  endingWith(suffix: string): readonly string[] {
    const named = this.#byFileName().get(posix.basename(suffix)) ?? [];
    return named.filter((path) => path === suffix || path.endsWith(`/${suffix}`));
  }

  open(path: string): SourceFile | undefined {
    return this.has(path) ? this.#workspace.open(path) : undefined;
  }

  read(path: string): string | undefined {
    return this.open(path)?.text;
  }
}

/** The word by which other files import this one: its name, or its folder's if it is the folder's entry file. */
export function moduleNameOf(path: string): string {
  const { dir, name } = posix.parse(path.replace(/\.d\.ts$/, '.ts'));
  return /^(index|__init__|init|mod|lib)$/.test(name) ? posix.basename(dir) : name;
}
