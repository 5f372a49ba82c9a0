import { expect, test } from 'vitest';
import { Lru } from './lru.ts';

test('evicts the least recently used values until the total weight fits', () => {
  const cache = new Lru<string>(10);
  for (const key of ['a', 'b', 'c']) cache.set(key, key, 3);
  cache.get('a');
  expect(cache.set('d', 'd', 4)).toBe('d');
  expect(['a', 'b', 'c', 'd'].map((key) => cache.get(key))).toEqual(['a', undefined, 'c', 'd']);
});

test('takes the new weight of an object that has grown, and any weight from zero to above the capacity', () => {
  const cache = new Lru<string[]>(10);
  cache.set('empty', [], 0);
  const lines = cache.set('growing', [], 0.5);
  expect(cache.get('empty')).toEqual([]);
  cache.set('growing', lines, 10);
  expect([cache.get('empty'), cache.get('growing')]).toEqual([undefined, lines]);
  expect(cache.set('growing', lines, 11)).toBe(lines);
  expect(cache.get('growing')).toBeUndefined();
});
