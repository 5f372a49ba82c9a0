import { compareText } from '../../base/index.ts';
import type { LineRange } from '../outline/symbol.ts';
import type { SourceFile } from '../source-file.ts';
import { CodeFile, type Entity } from './code-file.ts';
import { Finder } from './finder.ts';
import { type IndexedFiles, ProjectIndex } from './project.ts';
import { ReferenceSearch, type SearchLimits } from './references.ts';
import { entitiesOf } from './resolution.ts';
import { Resolver } from './resolver.ts';
import type { Definition, Reference, Use } from './results.ts';
import { findUses } from './uses.ts';

const RELATIONS: Reference['relation'][] = ['override', 'call', 'type', 'other', 'import'];

/**
 * The definitions, references and imports of a project. No edges are stored. Each query asks the term index which files
 * contain a name and resolves it there, so editing one file never makes another file's record stale.
 */
export class Graph {
  readonly #project: ProjectIndex;

  constructor(files: IndexedFiles) {
    this.#project = new ProjectIndex(files);
  }

  /** Lists the files in scope whose text may contain the name, sorted by path. */
  filesMentioning(name: string): string[] {
    return [...this.#project.filesMentioning(name)].sort(compareText);
  }

  /** Finds the definitions of a type's member, including inherited ones. Several results are overloads. */
  async membersOf(type: Definition, name: string): Promise<Definition[]> {
    const entities = await entitiesFor([type]);
    const [first] = entities;
    if (!first) return [];
    const { members } = new Resolver(new Finder(this.#project, type.file.path));
    const resolution = await members.of({ is: 'declared', entities, certain: true }, name, first.code);
    return entitiesOf(resolution).flatMap(({ code, declaration }) => {
      const symbol = code.symbols.get(declaration);
      return symbol ? { file: code.file, symbol } : [];
    });
  }

  /** Finds the definitions outside a range that the range calls or uses as types, in order of first use. */
  async usesIn(
    file: SourceFile,
    range: LineRange,
    { maxFiles }: Pick<SearchLimits, 'maxFiles'> = {},
  ): Promise<{ uses: Use[]; unreadFiles: number }> {
    const code = await CodeFile.of(file);
    const finder = new Finder(this.#project, file.path, maxFiles);
    const uses = code ? await findUses(new Resolver(finder), code, range) : [];
    return { uses, unreadFiles: finder.unread.size };
  }

  /**
   * Finds the lines that refer to a definition, or to any of several overloads, sorted by path and line. A name that
   * provably refers to something else is left out. With `maxFiles`, only the likeliest files are searched, and
   * `unreadFiles` counts the rest.
   */
  async referencesTo(
    definition: Definition | readonly Definition[],
    limits: SearchLimits = {},
  ): Promise<{ references: Reference[]; unreadFiles: number }> {
    const [first, ...rest] = await entitiesFor([definition].flat());
    if (!first) return { references: [], unreadFiles: 0 };
    const resolver = new Resolver(new Finder(this.#project, first.code.file.path));
    const search = new ReferenceSearch(resolver, [first, ...rest], limits);
    await search.run();
    // A constructor is called by its class's name.
    const [type] = first.declaration.kind === 'constructor' ? entitiesOf(await resolver.members.ownerOf(first)) : [];
    const ofType = type && new ReferenceSearch(resolver, [type], limits);
    await ofType?.run();
    const constructions = ofType?.references.filter(({ relation }) => relation === 'call') ?? [];
    return {
      references: onePerLine([...search.references, ...constructions]),
      unreadFiles: new Set([...search.unread, ...(ofType?.unread ?? [])]).size,
    };
  }
}

async function entitiesFor(definitions: readonly Definition[]): Promise<Entity[]> {
  const entities: Entity[] = [];
  for (const { file, symbol } of definitions) {
    const code = await CodeFile.of(file);
    const declaration = code?.declarationOf(symbol);
    if (code && declaration) entities.push({ code, declaration });
  }
  return entities;
}

/** Keeps one reference per line. Prefers a certain reference, and then follows the order of RELATIONS. */
const onePerLine = (references: Reference[]): Reference[] =>
  references
    .sort(
      (a, b) =>
        compareText(a.file.path, b.file.path) ||
        a.line - b.line ||
        Number(b.certain) - Number(a.certain) ||
        RELATIONS.indexOf(a.relation) - RELATIONS.indexOf(b.relation),
    )
    .filter(({ file, line }, at, all) => file !== all[at - 1]?.file || line !== all[at - 1]?.line);
