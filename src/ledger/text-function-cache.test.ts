import { expect, test } from 'vitest';
import { TextFunctionCache } from './text-function-cache.ts';

/** Returns a function that runs one build over some texts, and lists the texts for which it had to compute. */
function builder(cache) {
  let computed = [];
  const length = (text) => computed.push(text) && text.length;
  return (scope, ...texts) => {
    computed = [];
    expect(texts.map(cache.memoize(scope, length, (result) => result !== 6))).toEqual(texts.map((text) => text.length));
    return computed;
  };
}

const [ANA, BO] = [{}, {}];

test('a result is shared between the builds of one scope, until the cache is cleared', () => {
  const cache = new TextFunctionCache();
  const build = builder(cache);
  expect(build(ANA, 'tea', 'milk', 'tea')).toEqual(['tea', 'milk']);
  expect(build(ANA, 'tea', 'jam')).toEqual(['jam']);
  expect(build(BO, 'tea')).toEqual(['tea']);
  cache.clear();
  expect(build(ANA, 'tea')).toEqual(['tea']);
});

test.each(['secret', 'long '.repeat(1000)])(
  'a refused result or a long text is remembered for one build: %#',
  (text) => {
    const build = builder(new TextFunctionCache());
    expect([build(ANA, text, text), build(ANA, text)]).toEqual([[text], [text]]);
  },
);

test('the cache starts again when it is full', () => {
  const build = builder(new TextFunctionCache());
  build(ANA, 'tea');
  build(BO, ...Array.from({ length: 3000 }, (_, at) => String(at).padEnd(3000)));
  expect([build(ANA, 'tea'), build(ANA, 'tea')]).toEqual([['tea'], []]);
});
