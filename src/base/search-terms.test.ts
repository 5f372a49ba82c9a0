import { expect, test } from 'vitest';
import { countQueryTerms, countTerms, termHasher } from './search-terms.ts';

const finds = (query, text) => [...countQueryTerms(query).keys()].some((term) => countTerms(text).has(term));

test.each([
  ['cookies', 'parseCookie(header)'],
  ['max_tokens', 'maxTokens'],
  ['javascript', 'JavaScript'],
  ['url', 'parseURLs'],
  ['cafe', 'Café'],
  ['cafe\u0301', 'café'],
  ['strasse', 'Straße'],
  ['C++', 'written in c++.'],
  ['東京', '私は東京に住んでいます'],
  ['猫', '我的猫叫小白'],
  ['서울', '서울에서 만나요'],
  ['МОСКВА', 'Москва'],
  ['to be or not', 'To be, or not to be'],
  ['redis', '使用Redis缓存'],
])('%s finds %s', (query, text) => {
  expect(finds(query, text)).toBe(true);
});

test.each([
  ['C++', 'written in C#'],
  ['C#', 'written in C'],
  ['the cookie', 'the header'],
  ['"(*', 'anything'],
])('%s does not find %s', (query, text) => {
  expect(finds(query, text)).toBe(false);
});

test('each key gives a term another number', () => {
  const [one, other] = [1, 2].map((byte) => termHasher(Buffer.alloc(32, byte)));
  expect(one('cookie')).toBe(one('cookie'));
  expect(one('cookie')).not.toBe(other('cookie'));
  expect(Number.isSafeInteger(one('cookie'))).toBe(true);
});
