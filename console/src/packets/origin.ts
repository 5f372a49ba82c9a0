import type { Exclusion, PacketItem } from '../api/types.ts';
import { pathToImpact } from '../memory/impact.tsx';
import { capitalised, shortId } from '../ui/format.ts';
import { pathTo, pathToMessage } from '../ui/labels.tsx';

type Origin = PacketItem | Exclusion;

export function nameOf({ kind, path, startLine, endLine, id, name, heading, page }: Origin): string {
  if (name) return [name, heading, page && `page ${page}`].filter(Boolean).join(' · ');
  if (path) return startLine ? `${path}:${startLine}–${endLine ?? startLine}` : path;
  if (!id) return capitalised(kind);
  if (kind === 'document') return `Document ${shortId(id)}`;
  if (kind === 'history') return `Commit ${shortId(id)}`;
  if (kind === 'memory') return `Item ${shortId(id)}`;
  return kind === 'message' ? `Message ${id.split(':')[1]} of ${shortId(id)}` : id;
}

export function linkOf({ kind, path, id }: Origin): [to: string, label: string] | undefined {
  if (path) return [pathToImpact(`file:${path}`), 'Packets with this file'];
  if (id && kind === 'document') return [pathToImpact(`document:${id}`), 'Packets with this document'];
  if (kind === 'block') return ['/memory', 'Open the block'];
  if (id && kind === 'memory') return [pathTo('item', id), 'Open the item'];
  return id && kind === 'message' ? [pathToMessage(id), 'Open the message'] : undefined;
}

const SECTIONS: Record<string, [title: string, colour: number]> = {
  instructions: ['Instructions', 7],
  tools: ['Tools', 6],
  blocks: ['Memory blocks', 2],
  'memory.pinned': ['Pinned memory', 3],
  working: ['Working memory', 5],
  memory: ['Memory', 3],
  'code.map': ['Project map', 6],
  tree: ['Project outline', 6],
  diff: ['Changes', 5],
  code: ['Code', 1],
  'code.history': ['History', 5],
  'code.related': ['Related files', 6],
  'code.gaps': ['Not found', 7],
  'documents.passages': ['Documents', 2],
  recalled: ['Recalled messages', 6],
  recent: ['Recent messages', 4],
  steps: ['Steps so far', 5],
  task: ['Task', 7],
};

/** Returns a section's title and colour. The colour depends only on the name, so it is the same in every packet. */
export function sectionOf(name: string): { title: string; colour: string } {
  const [title, colour] = Object.hasOwn(SECTIONS, name) ? (SECTIONS[name] ?? []) : [];
  return {
    title: title ?? capitalised(name.replaceAll('-', ' ')),
    colour: `colour-${colour ?? 1 + (name.length % 6)}`,
  };
}

/**
 * Packets without a budget, such as whole-project packs and pages of search results, record this limit or a larger one.
 */
export const NO_BUDGET = 10_000_000;
