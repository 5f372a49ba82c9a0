import * as z from 'zod';
import { diffLines, formatHunks, groupBy, shortId } from '../base/index.ts';
import { type Packet, type PacketItem, packetSchema } from './packet.ts';

const sideSchema = packetSchema.pick({ id: true, hash: true, tokens: true, trust: true });

export const comparisonSchema = z.object({
  from: sideSchema,
  to: sideSchema,
  same: z.boolean().describe('Whether the hashes are equal'),
  settings: z.array(z.object({ name: z.string(), from: z.string(), to: z.string() })),
  added: packetSchema.shape.items,
  removed: packetSchema.shape.items,
  changed: packetSchema.shape.items.describe(
    'The items that come from the same place or overlapping lines, but have another text',
  ),
  patch: z.string().describe('A unified diff of the texts'),
});
export type PacketComparison = z.infer<typeof comparisonSchema>;

export async function comparePackets(from: Packet, to: Packet): Promise<PacketComparison> {
  const [before, after] = [counterpartsIn(from), counterpartsIn(to)];
  const isKept = (item: PacketItem) =>
    before(item).some(
      (old) => old.startLine === item.startLine && from.parts[old.part]?.body === to.parts[item.part]?.body,
    );
  const [fromSettings, toSettings] = [new Map(Object.entries(from.task)), new Map(Object.entries(to.task))];
  const side = ({ id, hash, tokens, trust }: Packet) => ({ id, hash, tokens, trust });
  return {
    from: side(from),
    to: side(to),
    same: from.hash === to.hash,
    settings: [...new Set([...fromSettings.keys(), ...toSettings.keys()])]
      .map((name) => ({
        name,
        from: JSON.stringify(fromSettings.get(name) ?? null),
        to: JSON.stringify(toSettings.get(name) ?? null),
      }))
      .filter((setting) => setting.name !== 'id' && setting.from !== setting.to),
    added: to.items.filter((item) => before(item).length === 0),
    removed: from.items.filter((item) => after(item).length === 0),
    changed: to.items.filter((item) => before(item).length > 0 && !isKept(item)),
    patch: await patchBetween(from, to),
  };
}

const originOf = ({ kind, path, id, heading }: PacketItem): string => JSON.stringify([kind, path, id, heading]);

const overlap = (a: PacketItem, b: PacketItem): boolean =>
  (a.startLine ?? 0) <= (b.endLine ?? Number.POSITIVE_INFINITY) &&
  (b.startLine ?? 0) <= (a.endLine ?? Number.POSITIVE_INFINITY);

/**
 * Returns a function that finds the packet's items from the same place as a given item, even if they cover different
 * lines.
 */
function counterpartsIn({ items }: Packet): (item: PacketItem) => PacketItem[] {
  const byOrigin = groupBy(items, originOf);
  return (item) => byOrigin.get(originOf(item))?.filter((other) => overlap(item, other)) ?? [];
}

async function patchBetween(from: Packet, to: Packet): Promise<string> {
  const hunks = await diffLines(from.text, to.text);
  return hunks.length === 0
    ? ''
    : `--- packet ${shortId(from.id)}\n+++ packet ${shortId(to.id)}\n${formatHunks(hunks)}\n`;
}
