import * as z from 'zod';
import { type PackDocument, packDocumentSchema } from './document.ts';

const messages = packDocumentSchema.shape.messages;
const difference = z.object({ added: z.array(z.string()), removed: z.array(z.string()) });

export const packComparisonSchema = z.object({
  same: z.boolean(),
  session: z.array(z.object({ field: z.string(), from: z.string().nullable(), to: z.string().nullable() })),
  added: messages,
  removed: messages,
  changed: messages.describe('The changed messages, as they are in the second pack'),
  sources: difference.describe('The hashes of the added and removed sources'),
  packets: difference,
});
export type PackComparison = z.infer<typeof packComparisonSchema>;

export function comparePacks(from: PackDocument, to: PackDocument): PackComparison {
  const hashesOf = ({ messages }: PackDocument) => new Map(messages.map(({ seq, hash }) => [seq, hash]));
  const [before, after] = [hashesOf(from), hashesOf(to)];
  const differenceIn = (namesOf: (pack: PackDocument) => string[]) => {
    const [old, now] = [new Set(namesOf(from)), new Set(namesOf(to))];
    return { added: [...now].filter((name) => !old.has(name)), removed: [...old].filter((name) => !now.has(name)) };
  };
  return {
    same: from.hash === to.hash,
    session: (['id', 'title', 'closedAt'] as const)
      .map((field) => ({ field, from: from.session[field], to: to.session[field] }))
      .filter((change) => change.from !== change.to),
    added: to.messages.filter(({ seq }) => !before.has(seq)),
    removed: from.messages.filter(({ seq }) => !after.has(seq)),
    changed: to.messages.filter(({ seq, hash }) => (before.get(seq) ?? hash) !== hash),
    sources: differenceIn((pack) => pack.messages.flatMap(({ usedSources }) => usedSources.map(({ hash }) => hash))),
    packets: differenceIn((pack) => pack.packets.map(({ id }) => id)),
  };
}
