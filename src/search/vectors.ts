import { DocketError, hmac } from '../base/index.ts';
import { DAMAGED, type Ledger, markingDamage, type View } from '../ledger/index.ts';
import type { Redactor } from '../redact/index.ts';
import { insertRows, selectIn } from '../store/index.ts';
import type { Collection } from './collection.ts';
import { type PassageRange, withWholeSecrets } from './passages.ts';
import type { SearchOptions } from './search.ts';
import type { Embedder } from './semantic.ts';
import { tokenOf } from './term-vector.ts';

/** A text whose passages are to be embedded, with the context that is added to them. */
export interface Embeddable {
  text: string;
  /** A speaker's name or a title, which is put before each passage. */
  label: string | null;
  /**
   * The preceding text, whose end is put before the first passage. Code that erases that text must drop these vectors
   * too.
   */
  lead?: string | undefined;
  localOnly: boolean;
  /** The redactor of the text's own project, whose rules the task may not have. */
  redact?: Redactor | undefined;
}

/** A search collection, together with a function that reads its texts. */
export interface Corpus {
  collectionOf(view: View): Collection;
  read(view: View, owners: readonly number[]): Promise<Map<number, Embeddable>>;
}

export interface CorpusScope {
  profile: string;
  corpus: Corpus;
  /** Limits the work to passages in one of these scopes. If undefined, all passages count. */
  scopes: readonly string[] | undefined;
  /** If true, a damaged text gets no vector instead of causing an error. A search by words still finds it. */
  markDamaged?: boolean | undefined;
}

export interface Neighbour extends PassageRange {
  owner: number;
  /** The cosine similarity between the passage and the query. */
  similarity: number;
}

/**
 * A set of vectors that can be compared. It includes their size, which reveals when an endpoint starts to serve another
 * model under the same name.
 */
export interface VectorSpace {
  embedder: Embedder;
  dimensions: number;
}

const nameOf = ({ embedder, dimensions }: VectorSpace): string => `${embedder.id}-${dimensions}`;

/** The number of passages that are embedded before each commit, so that an interrupted run loses little. */
const PASSAGES_PER_ROUND = 256;
const LEAD_CHARACTERS = 200;

export const labelled = (label: string | null | undefined, text: string): string =>
  label ? `${label}: ${text}` : text;

/** Embeds the passages that have no vector by this model yet, and counts them. No transaction is open meanwhile. */
export async function embedMissing(ledger: Ledger, space: VectorSpace, reach: CorpusScope): Promise<number> {
  const { profile } = reach;
  let count = 0;
  for (let after = 0; ; ) {
    const { lastKey, passages, known } = await ledger.read(profile, async (view) => {
      const next = await passagesWithoutVector(view, space, reach, after);
      return { ...next, known: await knownVectors(view, space, next.passages) };
    });
    if (lastKey === undefined) return count;
    if (passages.length > 0) {
      await embedInto(known, space, passages);
      count += await ledger.writeDerived(profile, async (view) => {
        // The passages are read again, because a text may have been erased, or embedded by another process, while the
        // model ran.
        const rows = (await passagesWithoutVector(view, space, reach, after)).passages.flatMap(({ key, content }) => {
          const vector = known.get(content);
          return vector ? { profile, key, model: nameOf(space), content, vector: view.vectors.encode(vector) } : [];
        });
        await insertRows(view.db, 'vectors', rows);
        return rows.length;
      });
    }
    after = lastKey;
  }
}

export const hasPassages = async (view: View, { corpus, scopes }: CorpusScope): Promise<boolean> =>
  (await passagesIn(corpus.collectionOf(view), scopes).select('key').limit(1).execute()).length > 0;

/** Finds the passages closest to a vector, best first and then newest first. The search is exact, so it misses none. */
export function nearest(
  collection: Collection,
  space: VectorSpace,
  vector: Float32Array,
  { scopes, limit }: SearchOptions,
): Promise<Neighbour[]> {
  return passagesIn(collection, scopes)
    .innerJoin('vectors', (join) =>
      join.onRef('vectors.profile', '=', 'search_documents.profile').onRef('vectors.key', '=', 'search_documents.key'),
    )
    .where('vectors.model', '=', nameOf(space))
    .select(['owner', 'start', 'stop', collection.view.vectors.similarity(vector).as('similarity')])
    .orderBy('similarity', 'desc')
    .orderBy('search_documents.key', 'desc')
    .limit(limit)
    .execute();
}

function passagesIn(collection: Collection, scopes: CorpusScope['scopes']) {
  const { db, profile, vectors } = collection.view;
  const all = db
    .selectFrom('search_documents')
    .where('search_documents.profile', '=', profile)
    .where('collection', '=', collection.name);
  return scopes ? all.where(vectors.hasAny(scopes.map((scope) => tokenOf(collection.scopeHash(scope))))) : all;
}

interface EmbeddingInput {
  key: number;
  text: string;
  /** A keyed hash of the text. */
  content: string;
}

const vectorsIn = ({ db, profile }: View, space: VectorSpace) =>
  db.selectFrom('vectors').where('vectors.profile', '=', profile).where('model', '=', nameOf(space));

/** Reads the next passages that have no vector. `lastKey` is undefined when there are no more. */
async function passagesWithoutVector(
  view: View,
  space: VectorSpace,
  { corpus, scopes, markDamaged }: CorpusScope,
  after: number,
) {
  const rows = await passagesIn(corpus.collectionOf(view), scopes)
    .select(['key', 'owner', 'start', 'stop'])
    .where('key', '>', after)
    .where(({ not, exists, ref }) =>
      not(exists(vectorsIn(view, space).select('model').where('vectors.key', '=', ref('search_documents.key')))),
    )
    .orderBy('key')
    .limit(PASSAGES_PER_ROUND)
    .execute();
  const texts = await corpus.read(
    markingDamage(view, { markDamaged }),
    rows.map(({ owner }) => owner),
  );
  const passages = rows.flatMap(({ key, owner, start, stop }): EmbeddingInput[] => {
    const whole = texts.get(owner);
    if (!whole || (whole.localOnly && space.embedder.remote)) return [];
    if (markDamaged && [whole.text, whole.label].some((text) => text?.includes(DAMAGED))) return [];
    const { redact = space.embedder.redact } = whole;
    const cut = (text: string, from: number, to = text.length): string => {
      const span = withWholeSecrets(text, { start: Math.max(0, from), stop: to }, redact);
      return text.slice(span.start, span.stop);
    };
    const lead = start === 0 && whole.lead ? `${cut(whole.lead, whole.lead.length - LEAD_CHARACTERS)}\n` : '';
    const { text } = redact(lead + labelled(whole.label, cut(whole.text, start, stop)));
    return [
      { key, text, content: hmac(view.profileServices.payloadKey, `vector\0${text}`).toString('base64url', 0, 16) },
    ];
  });
  return { lastKey: rows.at(-1)?.key, passages };
}

/** Reads the stored vectors of other passages with the same content, so that no text is embedded twice. */
async function knownVectors(view: View, space: VectorSpace, passages: readonly EmbeddingInput[]) {
  const stored = await selectIn(
    passages.map(({ content }) => content),
    (batch) => vectorsIn(view, space).select(['content', 'vector']).where('content', 'in', batch).execute(),
  );
  return new Map(stored.map(({ content, vector }) => [content, view.vectors.decode(vector)]));
}

async function embedInto(
  known: Map<string, Float32Array>,
  space: VectorSpace,
  passages: readonly EmbeddingInput[],
): Promise<void> {
  const fresh = new Map(passages.flatMap(({ content, text }) => (known.has(content) ? [] : [[content, text]])));
  const made = await space.embedder.embed([...fresh.values()], 'passage');
  for (const [at, content] of [...fresh.keys()].entries()) {
    const vector = made[at];
    if (vector?.length !== space.dimensions) {
      throw new DocketError('model_error', 'The embedder gave vectors of different sizes', {
        hint: 'Check that the endpoint serves one model under that name.',
      });
    }
    known.set(content, vector);
  }
}
