import { type Caller, DocketError, type Page } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import type { DocumentPassage } from './model.ts';
import { describeOne, findReadable, passageRows, seesLocalOnly } from './rows.ts';

/**
 * Lists the passages that a later version or a removal took out of a document, in the order in which they were added.
 * The store keeps their text until the document is erased, but does not record which versions had them.
 */
export async function earlierPassages(
  view: View,
  caller: Caller,
  nameOrId: string,
  { limit, cursor }: { limit: number; cursor: number | null | undefined },
): Promise<Page<DocumentPassage>> {
  if (!seesLocalOnly(caller))
    throw new DocketError('forbidden', 'An agent cannot read earlier passages, because they may have been localOnly');
  const { id, name, version, trust } = await describeOne(view, await findReadable(view, caller, nameOrId));
  const rows = await passageRows(view)
    .where('document_id', '=', id)
    .where('position', 'is', null)
    .where('id', '>=', cursor ?? 0)
    .orderBy('id')
    .limit(limit + 1)
    .execute();
  const textOf = await view.payloads.get(rows.flatMap(({ heading_id, text_id }) => [heading_id, text_id]));
  return {
    items: rows.slice(0, limit).map(({ heading_id, page, text_id }) => ({
      documentId: id,
      name,
      version,
      heading: textOf(heading_id),
      page,
      text: textOf(text_id),
      trust,
    })),
    nextCursor: rows[limit]?.id.toString() ?? null,
  };
}
