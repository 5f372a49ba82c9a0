import { groupBy, plural } from '../base/index.ts';
import type { Collection, Searchable } from './collection.ts';
import { tokenOf, visitVector } from './term-vector.ts';

/** Compares a collection with the texts that it should hold, and describes each kind of difference. */
export async function auditCollection(collection: Collection, texts: readonly Searchable[]): Promise<string[]> {
  const { db, profile, fullText } = collection.view;
  const rows = await collection.select().where('collection', '=', collection.name).orderBy('key').execute();
  const byOwner = groupBy(rows, ({ owner }) => owner);
  const wrong = texts.filter((text) => {
    const stored = byOwner.get(text.owner) ?? [];
    byOwner.delete(text.owner);
    const expected = collection.documentsOf(text);
    return stored.length !== expected.length || expected.some(({ terms }, at) => !stored[at]?.terms.equals(terms));
  });

  const expectedCounts = new Map<number, number>();
  for (const row of rows) collection.tally(row, expectedCounts, 1);
  const counts = await collection.countsOf(expectedCounts.keys());
  const miscounted = [...expectedCounts].filter(([term, count]) => (counts.get(term) ?? 0) !== count);

  // Every document has a scope, so querying the full-text index for each scope must find them all.
  const scopes = new Set<string>();
  for (const { terms } of rows) visitVector(terms, (term, count) => count === 0 && scopes.add(tokenOf(term)));
  const matched = new Set<number>();
  for (const scope of scopes) {
    for (const key of await fullText.match(db, profile, { oneOfEach: [[scope]], limit: rows.length + 1 }))
      matched.add(key);
  }
  const unmatched = rows.filter(({ key }) => !matched.delete(key)).length + matched.size;

  const problems: [number, string][] = [
    [wrong.length, `has ${plural(wrong.length, 'text')} missing or wrong`],
    [byOwner.size, `holds ${plural(byOwner.size, 'text')} that it should not`],
    [miscounted.length, `has ${plural(miscounted.length, 'term')} miscounted`],
    [unmatched, `and the database's full-text index differ in ${plural(unmatched, 'passage')}`],
  ];
  return problems.flatMap(([count, problem]) => (count > 0 ? `The ${collection.name} index ${problem}` : []));
}
