import type { SyntaxNode } from '../parsing.ts';
import type { LeadIns } from './lead-in.ts';

/** Matches directives that apply to the next line, so no doc may be inserted below them. */
const ABOUT_NEXT_LINE =
  /@ts-(ignore|expect-error)|-next-line|(biome|prettier|deno-lint|deno-fmt|dprint)-ignore(?!-(all|file|start|end))|\b(istanbul|[cv]8) ignore (?!file|start|stop)|[#@]__[A-Z_]+__|\$Flow[A-Z]|\bnoinspection\b/;
const ONLY_A_PRAGMA = /^\/\*\*[\s*]*(@(jsx|flow|ts-|\w+-environment|__)|eslint-|biome-ignore|(istanbul|[cv]8) ignore)/;
const ABOUT_THE_FILE = /@(module|file|fileoverview|packageDocumentation|typedef|callback)\b|licen[sc]e|copyright/i;

/**
 * Returns the node that a new JSDoc or Javadoc comment must go above, or undefined if the definition already has one.
 */
export function anchorIfUndocumented(first: SyntaxNode, leadIns: LeadIns): SyntaxNode | undefined {
  const all = leadIns.before(first);
  const last = all.at(-1);
  const nearest = last ? [...leadIns.touching(last), last] : [];
  const anchor = nearest.find(({ text }) => ABOUT_NEXT_LINE.test(text)) ?? first;
  const attachedFrom = (leadIns.touching(anchor)[0] ?? anchor).startIndex;
  const isDocumented = all.some((comment) => {
    if (!isStarredDoc(comment.text)) return false;
    // A doc above a blank line counts, as it does for compilers, unless it looks like the file's header.
    return comment.startIndex >= attachedFrom || (comment.startIndex > 0 && !ABOUT_THE_FILE.test(comment.text));
  });
  return isDocumented ? undefined : anchor;
}

export const isStarredDoc = (comment: string): boolean => /^\/\*\*[^*/]/.test(comment) && !ONLY_A_PRAGMA.test(comment);
