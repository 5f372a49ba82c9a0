import { indentAt } from '../offsets.ts';
import { descendants, type SyntaxNode } from '../parsing.ts';
import type { Site } from './convention.ts';

/**
 * Finds the comments and attributes that lead up to a definition. It goes by the text, because a grammar may hang
 * a comment on whatever came before it.
 */
export class LeadIns {
  readonly #text: string;
  readonly #byEnd: Map<number, SyntaxNode>;

  constructor(root: SyntaxNode, text: string, types: string[]) {
    this.#text = text;
    this.#byEnd = new Map(descendants(root, types).map((node) => [this.#endOfCodeBefore(node.endIndex), node]));
  }

  /** In the order of the text, without what trails the code on an earlier line. */
  before(node: SyntaxNode): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    for (let one = this.#previous(node); one; one = this.#previous(one)) found.push(one);
    found.reverse();
    const first = found.findIndex(({ startIndex }) => indentAt(this.#text, startIndex) !== undefined);
    return first < 0 ? [] : found.slice(first);
  }

  /** The last of those, back to a blank line. */
  touching(node: SyntaxNode): SyntaxNode[] {
    const all = this.before(node);
    const gap = all.findLastIndex((one, at) => (all[at + 1] ?? node).startPosition.row - one.endPosition.row > 1);
    return all.slice(gap + 1);
  }

  /** The place above a node's line, or undefined if it shares that line with earlier code. */
  placeAbove(node: SyntaxNode): Pick<Site, 'offset' | 'indent'> | undefined {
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
