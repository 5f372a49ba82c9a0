import { compareText } from '../../base/index.ts';
import type { CodeSymbol, LineRange } from '../outline/symbol.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';
import { CodeFile, type Entity } from './code-file.ts';
import { Finder } from './finder.ts';
import { entitiesOf } from './meaning.ts';
import { ProjectIndex } from './project.ts';
import { ReferenceSearch, type SearchLimits } from './references.ts';
import { Resolver } from './resolver.ts';
import { findUses } from './uses.ts';

export interface Definition {
  file: SourceFile;
  symbol: CodeSymbol;
}

/** A definition that a range of lines uses. */
export interface Use extends Definition {
  relation: 'call' | 'type';
  /** True if the name was resolved through scopes, imports and declared types. False if only the name matches. */
  certain: boolean;
  /** The line where the definition is first used. */
  line: number;
}

/** A line that refers to a definition. */
export interface Reference {
  file: SourceFile;
  line: number;
  relation: 'call' | 'type' | 'import' | 'override' | 'other';
  /** True if the name was resolved through scopes, imports and declared types. False if only the name matches. */
  certain: boolean;
  /** The reference resolves to a member of a base type or interface, which the definition may override. */
  throughBase: boolean;
  enclosing: CodeSymbol | undefined;
}

const RELATIONS: Reference['relation'][] = ['override', 'call', 'type', 'other', 'import'];

/**
 * The definitions, references and imports of a project. No edges are stored. Each query asks the term index which files
 * contain a name and resolves it there, so editing one file never makes another file's record stale.
 */
export class Graph {
  readonly #project: ProjectIndex;

  constructor(workspace: Workspace) {
    this.#project = new ProjectIndex(workspace);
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
    { maxFiles }: Pick<SearchLimits, 'mostFiles'> = {},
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
