import type { ReadAhead, View } from '../ledger/index.ts';
import { Collection, type Corpus, countAhead, type Searchable } from '../search/index.ts';
import type { DocumentPassage } from './model.ts';
import { passagesById } from './rows.ts';

const COLLECTION = 'document';

/** Returns the search collection, which holds the passages of each document's current version. */
export const livePassages = (view: View): Collection => new Collection(view, COLLECTION);

/** Describes the texts that a write will store and index, so that this work can be prepared before its transaction. */
export function readAheadForPassages(passages: readonly { text: string }[]): ReadAhead {
  const texts = passages.map(({ text }) => text);
  return { texts, prepare: (profileServices) => countAhead(profileServices, COLLECTION, texts) };
}

type Cited = Pick<DocumentPassage, 'name' | 'heading' | 'text'>;

/**
 * Builds a passage's search label from its document's name and its heading. The file extension is dropped, or a
 * question about a PDF would match every passage of every PDF.
 */
export const labelOf = ({ name, heading }: Cited): string =>
  [name.replace(/\.[a-z]\w{1,7}$/i, ''), heading].filter(Boolean).join(' > ');

export const searchableOf = (owner: number, passage: Cited): Searchable => ({
  owner,
  text: passage.text,
  labels: labelOf(passage),
  scopes: ['all'],
});

export const DOCUMENT_PASSAGES: Corpus = {
  collectionOf: livePassages,
  read: async (view, owners) =>
    new Map(
      (await passagesById(view, owners)).map((passage) => [
        passage.owner,
        { text: passage.text, label: labelOf(passage), localOnly: passage.localOnly },
      ]),
    ),
};
