import { posix } from 'node:path';
import type { Language, ProjectLayout } from '../languages/language.ts';
import { grammarOf } from '../outline/languages.ts';
import type { SourceFile } from '../source-file.ts';
import type { IndexLayout } from './layout.ts';

const declaredPackages = new WeakMap<SourceFile, { name: string; offset: number }[]>();

/** Lists the packages that a file declares, each with the offset from which it applies. The file is not parsed. */
export function packagesIn(file: SourceFile): { name: string; offset: number }[] {
  let packages = declaredPackages.get(file);
  if (!packages) {
    const pattern = grammarOf(file.path)?.modules?.packagePattern;
    packages = [...(pattern ? file.text.matchAll(pattern) : [])].map(({ 1: name = '', index }) => ({
      name: name.replace(/\\|\s+package\s+/g, '.'),
      offset: index,
    }));
    declaredPackages.set(file, packages);
  }
  return packages;
}

/** The part of `ProjectIndex` that finding a package needs. */
interface PackageLookups extends ProjectLayout {
  readonly layout: IndexLayout;
  filesMentioning(name: string): ReadonlySet<string>;
  open(path: string): SourceFile | undefined;
}

/** Finds the files of a package or namespace, while opening as few other files as possible. */
export class Packages {
  readonly #project: PackageLookups;
  readonly #candidates = new Map<string, string[]>();

  constructor(project: PackageLookups) {
    this.#project = project;
  }

  /**
   * Finds the files that declare the package and may contain the name. If the package has files named after it, as Java
   * requires for a public class, only those files are returned.
   */
  filesMentioning(packageName: string, name: string, { family }: Language): string[] {
    const isInPackage = (path: string) => {
      const file = this.#project.open(path);
      const packages = file ? packagesIn(file) : [];
      return packages.length === 0 ? packageName === '' : packages.some((declared) => declared.name === packageName);
    };
    const languages = [...this.#project.layout.byLanguage().keys()].flatMap((language) =>
      language?.family === family ? language : [],
    );
    const ownFiles = languages
      .filter(({ modules }) => modules?.packagesAreFolders)
      .flatMap(({ extensions }) => this.#project.endingWith(`${name}.${extensions}`))
      .filter(isInPackage);
    if (ownFiles.length > 0) return ownFiles;
    const key = `${family} ${packageName}`;
    const candidates =
      this.#candidates.get(key) ?? languages.flatMap((language) => this.#mayHold(packageName, language));
    this.#candidates.set(key, candidates);
    return candidates.filter((path) => this.#project.filesMentioning(name).has(path) && isInPackage(path));
  }

  #mayHold(packageName: string, language: Language): readonly string[] {
    const all = this.#project.layout.byLanguage().get(language) ?? [];
    if (!packageName) return all;
    const ending = `/${packageName.replaceAll('.', '/')}`;
    const lastName = posix.basename(ending);
    if (!language.modules?.packagesAreFolders)
      return all.filter((path) => this.#project.filesMentioning(lastName).has(path));
    const folders =
      this.#project.layout
        .foldersByName()
        .get(lastName)
        ?.filter((folder) => `/${folder}`.endsWith(ending)) ?? [];
    return folders.flatMap((folder) => this.#project.filesIn(folder)).filter((path) => grammarOf(path) === language);
  }
}
