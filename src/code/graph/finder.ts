import { posix } from 'node:path';
import { compareText } from '../../base/index.ts';
import { isListed } from '../languages/rules.ts';
import { grammarOf } from '../outline/languages.ts';
import { isSymbol } from '../outline/syntax.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { SourceFile } from '../source-file.ts';
import { CodeFile, type Entity, packagesIn } from './code-file.ts';
import { prefer } from './meaning.ts';
import type { ProjectIndex } from './project.ts';

/** Nearly every file has these words and none defines them, so searching for them would read the whole project. */
const RESERVED = `if else for while do switch case break continue return goto try catch finally throw new class struct
  enum void int char long short float double unsigned signed bool const static extern inline sizeof typedef true false
  null nil NULL public private protected import in is as let var val func fun def end then function local guard`;
const LONGEST_HINT = 200;

/** Finds the declarations of a name in other files. It asks the term index first, and parses as few as it can. */
export class Finder {
  readonly project: ProjectIndex;
  /** The files that a search needed and that the limit kept it from reading. */
  readonly unread = new Set<string>();
  readonly #read = new Set<string>();
  readonly #mostFiles: number;
  readonly #home: string;

  /** `home` is the file that the query is about. It is always read, and does not count toward `mostFiles`. */
  constructor(project: ProjectIndex, home: string, mostFiles = Number.POSITIVE_INFINITY) {
    this.project = project;
    this.#home = home;
    this.#mostFiles = mostFiles;
  }

  async load(path: string): Promise<CodeFile | undefined> {
    if (path !== this.#home && !this.#read.has(path)) {
      if (this.#read.size >= this.#mostFiles) return void this.unread.add(path);
      this.#read.add(path);
    }
    const file = this.project.open(path);
    return file && CodeFile.of(file);
  }

  /** The files of `from`'s language family that may hold the name and pass the filter, by path. */
  naming(name: string, from: CodeFile, filter: (path: string) => boolean = () => true): string[] {
    return this.inFamily([...this.project.naming(name)].filter(filter), from);
  }

  /** Those of the files that are of `from`'s language family, once each and by path. */
  inFamily(paths: readonly string[], from: CodeFile): string[] {
    return [...new Set(paths)].filter((path) => grammarOf(path)?.family === from.language.family).sort(compareText);
  }

  /** Those of the files whose text looks as if it may define the name. */
  mayDefine(paths: readonly string[], name: string): string[] {
    return paths.filter((path) => path === this.#home || hasDefiningLine(this.project.open(path), name));
  }

  /** The symbols of that name in the files. */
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

  /** The symbols of that name that `from` may see, in files that also hold the name `beside` if one is given. */
  async definitions(
    name: string,
    from: CodeFile,
    beside: string,
    filter?: (path: string) => boolean,
  ): Promise<Entity[]> {
    if (isListed(RESERVED, name)) return [];
    const folder = posix.dirname(from.file.path);
    const isInReach = (path: string) => from.language.names.reach !== 'folder' || posix.dirname(path) === folder;
    const others = beside ? this.project.naming(beside) : undefined;
    const paths = this.naming(
      name,
      from,
      (path) => (others?.has(path) ?? true) && isInReach(path) && (filter?.(path) ?? true),
    );
    const found = await this.symbolsIn(this.mayDefine(paths, name), name);
    return found.filter(({ code, declaration }) => code === from || !code.isPrivate(declaration));
  }

  /** The symbols whose full name is `prefix.name`. The prefix is a package, a module's dotted name, or empty. */
  async qualified(prefix: string, name: string, from: CodeFile): Promise<Entity[]> {
    const fullName = prefix ? `${prefix}.${name}` : name;
    const { reach, transparentNamespaces } = from.language.names;
    const holders = reach === 'package' ? new Set(this.#filesOfPackage(prefix, name, from)) : undefined;
    const beside = holders ? '' : prefix.slice(prefix.lastIndexOf('.') + 1);
    const found = await this.definitions(name, from, beside, holders && ((path) => holders.has(path)));
    const matches = found.filter(({ code, declaration }) => {
      // A Kotlin extension is imported without its receiver's name, and a C enumerator is used without its enum's.
      if (holders && declaration.scope === 0) return code.packageAt(declaration.startIndex) === prefix;
      if (transparentNamespaces && !prefix && code.ownerOf(declaration.scope)?.kind === 'enum') return true;
      return code.fullNameOf(declaration) === fullName;
    });
    // A test may define its own stand-in for a function, which the rest of the project does not link to.
    return roleOf(from.file.path) === 'test'
      ? matches
      : prefer(matches, ({ code }) => roleOf(code.file.path) !== 'test');
  }

  /** The files that hold the name and declare the package. Their text tells that without a parse. */
  #filesOfPackage(prefix: string, name: string, from: CodeFile): string[] {
    const ownFolder = posix.dirname(from.file.path);
    const ending = `/${prefix.replaceAll('.', '/')}`;
    const withWord = prefix ? this.project.naming(prefix.slice(prefix.lastIndexOf('.') + 1)) : undefined;
    const candidates = this.naming(name, from, (path) => {
      if (withWord && !withWord.has(path)) return false;
      if (!grammarOf(path)?.modules?.packagesAreFolders) return true;
      const folder = posix.dirname(path);
      return folder === ownFolder || `/${folder}`.endsWith(ending) || posix.parse(path).name === name;
    });
    const declaresPackage = (path: string) => {
      const packages = packagesIn(this.project.read(path) ?? '', grammarOf(path));
      return packages.length === 0 ? prefix === '' : packages.some((declared) => declared.name === prefix);
    };
    const isOwnFile = (path: string) =>
      !!grammarOf(path)?.modules?.packagesAreFolders && posix.parse(path).name === name;
    return prefer(candidates, (path) => isOwnFile(path) && declaresPackage(path)).filter(declaresPackage);
  }
}

/** Whether some line has the name where a definition could have it. */
function hasDefiningLine(file: SourceFile | undefined, name: string): boolean {
  const hint = file && grammarOf(file.path)?.names.definitionHint;
  if (!hint) return file !== undefined;
  const { text } = file;
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + name.length)) {
    if (/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) continue;
    const before = text.slice(Math.max(0, at - LONGEST_HINT), at);
    if (hint.test(before.slice(before.lastIndexOf('\n') + 1))) return true;
  }
  return false;
}
