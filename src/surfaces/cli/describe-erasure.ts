import { plural, shortId } from '../../base/index.ts';
import type { Erasure } from '../../index.ts';

export function describeErasure({
  dryRun,
  sessions,
  messages,
  items,
  documents,
  packets,
  runs,
  packs,
  shared,
  held,
}: Erasure): string[] {
  const counts = [
    plural(sessions, 'session'),
    plural(messages, 'message'),
    plural(items.length, 'memory item'),
    plural(documents.length, 'document'),
    plural(packets, 'packet'),
    plural(runs, 'run'),
    plural(packs.length, 'pack'),
  ];
  return [
    `${dryRun ? 'To erase' : 'Erased'}: ${counts.filter((count) => !count.startsWith('0 ')).join(', ') || 'nothing'}.`,
    ...(items.length > 0
      ? [`Items: ${items.map((item) => (item.includes(':') ? item : shortId(item))).join(' ')}`]
      : []),
    ...(shared > 0 ? [`Of these, ${shared} have the same text as another message or item, which is kept.`] : []),
    ...(held > 0 ? [`A legal hold keeps ${plural(held, 'packet')} of other profiles until it is lifted.`] : []),
  ];
}
