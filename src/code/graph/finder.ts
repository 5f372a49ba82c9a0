import { posix } from 'node:path';
import { compareText } from '../../base/index.ts';
import { grammarOf } from '../outline/languages.ts';
import { isSymbol } from '../outline/syntax.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { SourceFile } from '../source-file.ts';
import { CodeFile, type Entity } from './code-file.ts';
import type { ProjectIndex } from './project.ts';
import { prefer } from './resolution.ts';

const MAX_HINT_LENGTH = 200;

/**
 * Finds the declarations of a name in other files. It checks the term index first, to parse as few files as possible.
 */
export class Finder {
  readonly project: ProjectIndex;
  /** The files that a search needed but did not read because of the file limit. */
  readonly unread = new Set<string>();
  readonly #read = new Set<string>();
  readonly #found = new Map<string, Entity[]>();
  readonly #maxFiles: number;
  readonly #home: string;

  /** `home` is the file that the query is about. It is always read, and does not count toward `maxFiles`. */
  constructor(project: ProjectIndex, home: string, maxFiles = Number.POSITIVE_INFINITY) {
    this.project = project;
    this.#home = home;
    this.#maxFiles = maxFiles;
  }

  async load(path: string): Promise<CodeFile | undefined> {
    if (path !== this.#home && !this.#read.has(path)) {
      if (this.#read.size >= this.#maxFiles) return void this.unread.add(path);
      this.#read.add(path);
    }
    const file = this.project.open(path);
    return file && CodeFile.of(file);
  }

  /** Lists the files in `from`'s language family that may contain the name, sorted by path. */
  filesMentioning(name: string, from: CodeFile): string[] {
    return this.inFamily([...this.project.filesMentioning(name)], from);
  }

  /** Keeps the files that are in the same language family as `from`, once each and sorted by path. */
  inFamily(paths: readonly string[], from: CodeFile): string[] {
    return [...new Set(paths)].filter((path) => grammarOf(path)?.family === from.language.family).sort(compareText);
  }

  /** Keeps the files whose text may define the name. Source files come first, in case a limit truncates the list. */
  mayDefine(paths: readonly string[], name: string): string[] {
    const likely = paths.filter((path) => path === this.#home || hasDefiningLine(this.project.open(path), name));
    return likely.sort((a, b) => Number(roleOf(b) === 'source') - Number(roleOf(a) === 'source'));
  }

  /** Finds the symbols with this name in the given files. */
  async symbolsIn(paths: readonly string[], name: string): Promise<Entity[]> {
    const entities: Entity[] = [];
    for (const path of paths) {
      const code = this.project.read(path)?.includes(name) ? await this.load(path) : undefined;
      if (!code) continue;
      for (const declaration of code.named(name)) {
        if (isSymbol(declaration) && declaration.kind !== 'extension') entities.push({ code, declaration });
      }
    }
    return entities;
  }

  /**
   * Finds the symbols with this name that `from` may see. If `beside` is not empty, only files that also contain that
   * name are searched.
   */
  definitions(name: string, from: CodeFile, beside: string): Promise<Entity[]> {
    const folder = from.language.names.reach === 'folder' ? posix.dirname(from.file.path) : undefined;
    return this.#search(`beside ${beside} ${folder}`, name, from, () => {
      const others = beside ? this.project.filesMentioning(beside) : undefined;
      const naming = this.project.filesMentioning(name);
      const paths =
        folder === undefined ? [...naming] : this.project.filesIn(folder).filter((path) => naming.has(path));
      return paths.filter((path) => others?.has(path) ?? true);
    });
  }

  /** Runs a search and caches the result, because many files ask for the same name. */
  async #search(scope: string, name: string, from: CodeFile, candidates: () => readonly string[]): Promise<Entity[]> {
    const key = `${from.language.family} ${scope} ${name}`;
    const found =
      this.#found.get(key) ?? (await this.symbolsIn(this.mayDefine(this.inFamily(candidates(), from), name), name));
    this.#found.set(key, found);
    return found.filter(({ code, declaration }) => code === from || !code.isPrivate(declaration));
  }

  /** Finds the symbols whose full name is `prefix.name`. The prefix is a package, a module's dotted name, or empty. */
  async qualified(prefix: string, name: string, from: CodeFile): Promise<Entity[]> {
    const fullName = prefix ? `${prefix}.${name}` : name;
    const { reach, transparentNamespaces } = from.language.names;
    const found = await (reach === 'package'
      ? this.#search(`in ${prefix}`, name, from, () =>
          this.project.packages.filesMentioning(prefix, name, from.language),
        )
      : this.definitions(name, from, reach === 'folder' ? '' : prefix.slice(prefix.lastIndexOf('.') + 1)));
    const matches = found.filter(({ code, declaration }) => {
      // A Kotlin extension is imported without its receiver's name, and a C enumerator is used without its enum's.
      if (reach === 'package' && declaration.scope === 0) return code.packageAt(declaration.startIndex) === prefix;
      if (transparentNamespaces && !prefix && code.ownerOf(declaration.scope)?.kind === 'enum') return true;
      return code.fullNameOf(declaration) === fullName;
    });
    // A test may define its own stub of a function, which the rest of the project does not link to.
    return roleOf(from.file.path) === 'test'
      ? matches
      : prefer(matches, ({ code }) => roleOf(code.file.path) !== 'test');
  }
}

/** Whether any line of the file may define the name, judged by the language's `definitionHint`. */
export function hasDefiningLine(file: SourceFile | undefined, name: string): boolean {
  const { definitionHint: hint, isPlainUse } = (file && grammarOf(file.path)?.names) ?? {};
  if (!file || !hint) return file !== undefined;
  const { text } = file;
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + name.length)) {
    if (/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) continue;
    const before = text.slice(Math.max(0, at - MAX_HINT_LENGTH), at);
    const head = before.slice(before.lastIndexOf('\n') + 1);
    const [tail = ''] = text.slice(at + name.length, at + name.length + MAX_HINT_LENGTH).split('\n', 1);
    if (hint.test(head) && !isPlainUse?.(head, tail)) return true;
  }
  return false;
}
