import { groupBy, memoize, once, splitWords, termsOfWord } from '../../base/index.ts';
import { grammarOf } from '../outline/languages.ts';
import type { CodeIndex } from '../search/code-index.ts';

const MAX_CACHED_NAMES = 5000;

const lastSegmentOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** Lookup tables over the paths of an index. They depend on nothing else, so all tasks on that index share them. */
export class IndexLayout {
  readonly #index: CodeIndex;
  readonly paths = once((): ReadonlySet<string> => new Set(this.#index.files.map(({ path }) => path)));
  /** Groups the paths by folder. A key ends with a slash, or is empty for the project's root. */
  readonly byFolder = once(() => groupBy(this.paths(), (path) => path.slice(0, path.lastIndexOf('/') + 1)));
  readonly byFileName = once(() => groupBy(this.paths(), lastSegmentOf));
  readonly byLanguage = once(() => groupBy(this.paths(), grammarOf));
  readonly foldersByName = once(() =>
    groupBy(
      [...this.byFolder().keys()].map((folder) => folder.slice(0, -1) || '.'),
      lastSegmentOf,
    ),
  );

  constructor(index: CodeIndex) {
    this.#index = index;
  }

  /** Finds the files that have an index term for every word of the name. */
  readonly filesMentioning = memoize((name: string): ReadonlySet<string> => {
    const terms = splitWords(name).flatMap((word) => termsOfWord(word).slice(-1));
    const [first, ...others] = terms.map((term) => this.#index.postings(term).map(({ file }) => file.path));
    // A name such as `$` has no term, so any file may contain it.
    if (!first) return this.paths();
    const required = others.map((paths) => new Set(paths));
    return new Set(first.filter((path) => required.every((paths) => paths.has(path))));
  }, MAX_CACHED_NAMES);
}

const layouts = new WeakMap<CodeIndex, IndexLayout>();

export function layoutOf(index: CodeIndex): IndexLayout {
  const layout = layouts.get(index) ?? new IndexLayout(index);
  layouts.set(index, layout);
  return layout;
}
