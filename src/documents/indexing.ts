import type { View } from '../ledger/index.ts';
import { Collection, type Corpus, type Searchable } from '../search/index.ts';
import type { DocumentPassage } from './model.ts';
import { passagesById } from './rows.ts';

/** The passages of the current version of each document. */
export const livePassages = (view: View): Collection => new Collection(view, 'document');

type Cited = Pick<DocumentPassage, 'name' | 'heading' | 'text'>;

/** The extension is dropped, or a question about a PDF would match every passage of every PDF. */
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
