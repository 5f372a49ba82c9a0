import { expect, test } from 'vitest';
import { openingOf } from './readme.ts';

test.each([
  ['a plain fence', ['```sh', 'echo "<b>"', '```']],
  ['a fence inside a longer one', ['````md', '```html', '<b>[a](b)</b>', '```', '````']],
  ['a fence of tildes', ['~~~html', '<b>[a](b)</b>', '~~~']],
  ['a longer closing fence', ['```html', '<b>a</b>', '`````']],
])('the opening of a README keeps %s as it is, and still cleans the prose after it', (_, block) => {
  const readme = ['# Tiny', '', ...block, '', '<b>Text.</b>', '', '```sh', 'npm start', '```', ''].join('\n');
  expect(openingOf(readme)).toEqual(['# Tiny', ...block, 'Text.', '```sh', 'npm start', '```']);
});
