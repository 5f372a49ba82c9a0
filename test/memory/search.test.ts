import { expect, test } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { commit, note } from '../support/memory.ts';

describeOnBoth('a search for words that occur in thousands of items', (on) => {
  test('finds the oldest item if it matches best', async () => {
    const { owner } = await setUp({ on });
    // Every item has three terms, so that length does not affect the ranking.
    const notes = (count, words) => Array.from({ length: count }, (_, at) => note(`${words} ${1000 + at}`));
    await commit(owner, note('walrus clam ice'), note('tusk walrus dive'), note('narwhal seal herd'));
    await commit(owner, ...notes(300, 'tusk seal'));
    await commit(owner, ...notes(3050, 'walrus clam'), ...notes(3050, 'clam ice'), ...notes(3050, 'ice walrus'));
    const best = async (query, count) =>
      (await owner.memory.search(query)).slice(0, count).map(({ content }) => content);

    expect(await best('narwhal tusk walrus', 2)).toEqual(['narwhal seal herd', 'tusk walrus dive']);
    expect(await best('walrus clam ice', 1)).toEqual(['walrus clam ice']);
    expect(await best('walrus', 10)).toEqual(Array(10).fill(expect.stringContaining('walrus')));
  }, 120_000);
});
