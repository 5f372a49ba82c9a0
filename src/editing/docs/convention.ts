import type { SyntaxNode } from '../parsing.ts';

/** A function, method or class that has no doc comment. */
export interface Undocumented {
  /** The qualified name, as in `Client.send`. Java's overloads share one name. */
  name: string;
  /** Structs, interfaces, enums, traits and records count as classes. */
  kind: 'function' | 'method' | 'class';
  /**
   * The first line of the definition, with its decorators and overloads. Lines count from 1, and `endLine` is included.
   */
  startLine: number;
  endLine: number;
  /** The language's name in a Markdown code fence. */
  language: string;
}

/** An undocumented definition, and the position for its doc. */
export interface DocSite extends Omit<Undocumented, 'language'> {
  /** The start of the line that the doc is inserted before. */
  offset: number;
  indent: string;
}

/** One language's rules for finding undocumented definitions and formatting their docs. */
export interface Convention {
  sites(root: SyntaxNode, text: string): DocSite[];
  /** Formats a doc as the lines to insert, without the site's indentation. */
  render(doc: string, site: DocSite, text: string): string[];
}

export const qualify = (owner: string, name: string): string => (owner ? `${owner}.${name}` : name);

export const ownName = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

export const linesOf = (first: SyntaxNode, last: SyntaxNode): Pick<DocSite, 'startLine' | 'endLine'> => ({
  startLine: first.startPosition.row + 1,
  endLine: last.endPosition.row + (last.endPosition.column === 0 ? 0 : 1),
});
