import { indentAt } from '../offsets.ts';
import { descendants, type SyntaxNode } from '../parsing.ts';
import type { DocSite } from './convention.ts';

/**
 * Finds the comments and attributes that precede a definition. It uses text positions and not the tree, because a
 * grammar may attach a comment to whatever came before it.
 */
export class LeadIns {
  readonly #text: string;
  readonly #byEnd: Map<number, SyntaxNode>;

  constructor(root: SyntaxNode, text: string, types: string[]) {
    this.#text = text;
    this.#byEnd = new Map(descendants(root, types).map((node) => [this.#endOfCodeBefore(node.endIndex), node]));
  }

  /**
   * Returns the comments and attributes before a node in text order, except those that trail code on an earlier line.
   */
  before(node: SyntaxNode): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    for (let one = this.#previous(node); one; one = this.#previous(one)) found.push(one);
    found.reverse();
    const first = found.findIndex(({ startIndex }) => indentAt(this.#text, startIndex) !== undefined);
    return first < 0 ? [] : found.slice(first);
  }

  /** Like `before`, but returns only those after the last blank line. */
  touching(node: SyntaxNode): SyntaxNode[] {
    const all = this.before(node);
    const gap = all.findLastIndex((one, at) => (all[at + 1] ?? node).startPosition.row - one.endPosition.row > 1);
    return all.slice(gap + 1);
  }

  /** Returns the position above a node's line, or undefined if the node shares that line with earlier code. */
  placeAbove(node: SyntaxNode): Pick<DocSite, 'offset' | 'indent'> | undefined {
    for (let one: SyntaxNode | undefined = node; one; one = this.#previous(one)) {
      const indent = indentAt(this.#text, one.startIndex);
      if (indent !== undefined) return { offset: one.startIndex - indent.length, indent };
    }
    return undefined;
  }

  #previous(node: SyntaxNode): SyntaxNode | undefined {
    return this.#byEnd.get(this.#endOfCodeBefore(node.startIndex));
  }

  #endOfCodeBefore(offset: number): number {
    let end = offset;
    while (end > 0 && /\s/.test(this.#text.charAt(end - 1))) end--;
    return end;
  }
}
