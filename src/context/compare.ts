import * as z from 'zod';
import { diffLines, formatHunks, shortId } from '../base/index.ts';
import { type Packet, type PacketItem, packetSchema } from './packet.ts';

const sideSchema = packetSchema.pick({ id: true, hash: true, tokens: true, trust: true });

export const comparisonSchema = z.object({
  from: sideSchema,
  to: sideSchema,
  same: z.boolean().describe('Whether the hashes are equal'),
  settings: z.array(z.object({ name: z.string(), from: z.string(), to: z.string() })),
  added: packetSchema.shape.items,
  removed: packetSchema.shape.items,
  changed: packetSchema.shape.items.describe('From the same place, with another text'),
  patch: z.string().describe('A unified diff of the texts'),
});
export type PacketComparison = z.infer<typeof comparisonSchema>;

export async function comparePackets(from: Packet, to: Packet): Promise<PacketComparison> {
  const [before, after] = [bodiesOf(from), bodiesOf(to)];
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
    added: to.items.filter((item) => !before.has(placeOf(item))),
    removed: from.items.filter((item) => !after.has(placeOf(item))),
    changed: to.items.filter(
      (item) => before.has(placeOf(item)) && before.get(placeOf(item)) !== after.get(placeOf(item)),
    ),
    patch: await patchBetween(from, to),
  };
}

const placeOf = ({ kind, path, id, startLine, endLine }: PacketItem): string =>
  JSON.stringify([kind, path, id, startLine, endLine]);

const bodiesOf = ({ items, parts }: Packet) => new Map(items.map((item) => [placeOf(item), parts[item.part]?.body]));

async function patchBetween(from: Packet, to: Packet): Promise<string> {
  const hunks = await diffLines(from.text, to.text);
  return hunks.length === 0
    ? ''
    : `--- packet ${shortId(from.id)}\n+++ packet ${shortId(to.id)}\n${formatHunks(hunks)}\n`;
}
