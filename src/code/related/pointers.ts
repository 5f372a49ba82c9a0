import type { Candidate } from '../../context/index.ts';

/** The headings that pointers are listed under, in the order in which the packet shows them. */
const GROUPS = ['Nearest matches', 'Tests', 'Mentions', 'Docs and config', 'Other likely files'] as const;

/** A file that the reader may want to open, and why. */
export interface Pointer {
  path: string;
  group: (typeof GROUPS)[number];
  reason: string;
  /** How relevant the file is, from 0 to 1. */
  score: number;
}

/**
 * Turns each pointer into a one-line candidate. A file gets only its first pointer, and none if the packet shows part
 * of it.
 */
export function offerPointers(pointers: readonly Pointer[]): Candidate[] {
  const first = new Map(pointers.toReversed().map((pointer) => [pointer.path, pointer]));
  return pointers
    .filter((pointer) => first.get(pointer.path) === pointer)
    .map(({ path, group, reason, score }, position) => ({
      kind: 'related',
      trust: 'agent',
      heading: group,
      speaker: path,
      text: reason,
      score,
      reason,
      origin: { path },
      group: { key: group, position, order: GROUPS.indexOf(group) },
      // A mention is listed even if the packet shows part of its file. The list must be complete, and that part may
      // have only some of the mentions.
      ...(group === 'Mentions' ? { named: true } : { coveredBy: `file:${path}` }),
    }));
}
