import type { SyntaxNode } from '../parsing.ts';

export interface Undocumented {
  /** With the names of what holds it, as in `Client.send`. Java's overloads share one. */
  name: string;
  /** Structs, interfaces, enums, traits and records count as classes. */
  kind: 'function' | 'method' | 'class';
  /** The whole definition, with its decorators and overloads. Lines count from 1, and the end is included. */
  startLine: number;
  endLine: number;
  /** As a Markdown fence names it. */
  language: string;
}

/** An undocumented definition, and the place for its doc. */
export interface Site extends Omit<Undocumented, 'language'> {
  /** The start of the line that the doc pushes down. */
  offset: number;
  indent: string;
}

/** One language's rules for docs. */
export interface Convention {
  sites(root: SyntaxNode, text: string): Site[];
  /** The lines to insert, without the site's indentation. */
  render(doc: string, site: Site, text: string): string[];
}

export const qualify = (owner: string, name: string): string => (owner ? `${owner}.${name}` : name);

export const ownName = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

export const linesOf = (first: SyntaxNode, last: SyntaxNode): Pick<Site, 'startLine' | 'endLine'> => ({
  startLine: first.startPosition.row + 1,
  endLine: last.endPosition.row + (last.endPosition.column === 0 ? 0 : 1),
});
