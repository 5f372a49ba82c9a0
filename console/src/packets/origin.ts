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

/** Each section has its own pair of a colour and a shade, so that a packet's legend is never ambiguous. */
const SECTIONS: Record<string, [title: string, colour: number, shade?: 'pale' | 'deep']> = {
  instructions: ['Instructions', 7, 'deep'],
  tools: ['Tools', 2, 'deep'],
  blocks: ['Memory blocks', 2],
  'memory.pinned': ['Pinned memory', 3, 'deep'],
  working: ['Working memory', 3, 'pale'],
  memory: ['Memory', 3],
  'code.map': ['Project map', 6, 'deep'],
  tree: ['Project outline', 6, 'pale'],
  diff: ['Changes', 5, 'deep'],
  code: ['Code', 1],
  'code.history': ['History', 5],
  'code.related': ['Related files', 6],
  'code.gaps': ['Not found', 7, 'pale'],
  'documents.passages': ['Documents', 2, 'pale'],
  recalled: ['Recalled messages', 4, 'pale'],
  recent: ['Recent messages', 4],
  steps: ['Steps so far', 5, 'pale'],
  task: ['Task', 7],
};

/** The colours that no built-in section has, for the sections of a user's own sources. */
const SPARE_COLOURS = ['colour-1 pale', 'colour-1 deep', 'colour-4 deep'];

/** Returns a section's title and its CSS classes. They depend only on the name, so they are the same in every packet. */
export function sectionOf(name: string): { title: string; colour: string } {
  const [title, colour, shade = ''] = Object.hasOwn(SECTIONS, name) ? (SECTIONS[name] ?? []) : [];
  if (title) return { title, colour: `colour-${colour} ${shade}` };
  return {
    title: capitalised(name.replaceAll('-', ' ')),
    colour: SPARE_COLOURS[name.length % SPARE_COLOURS.length] ?? '',
  };
}

/**
 * Packets without a budget, such as whole-project packs and pages of search results, record this limit or a larger one.
 */
export const NO_BUDGET = 10_000_000;
