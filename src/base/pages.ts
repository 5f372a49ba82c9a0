import * as z from 'zod';

export interface Page<Item> {
  items: Item[];
  /** The value to pass as `cursor` for the next page, or null on the last page. */
  nextCursor: string | null;
}

export const pageQueryShape = {
  limit: z.int().min(1).max(1000).default(50),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'is not a cursor from an earlier page')
    .transform(Number)
    .nullish(),
};

export const pageSchema = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });

/** Builds a page from rows that were read with `limit + 1`. The extra row shows that there is a next page. */
export function toPage<Row extends { seq: number }>(rows: Row[], limit: number): Page<Row> {
  const items = rows.slice(0, limit);
  return { items, nextCursor: rows.length > limit ? String(items.at(-1)?.seq) : null };
}

export async function allPages<Item>(pageAt: (cursor: string | null) => Promise<Page<Item>>): Promise<Item[]> {
  const pages = [await pageAt(null)];
  for (let cursor = pages[0]?.nextCursor; cursor; cursor = pages.at(-1)?.nextCursor) pages.push(await pageAt(cursor));
  return pages.flatMap(({ items }) => items);
}
