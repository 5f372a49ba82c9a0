import { expect, test } from 'vitest';
import { globMatcher } from './globs.ts';

test.each([
  [['*.md'], 'docs/a.md', true],
  [['docs'], 'site/docs/a.md', true],
  [['docs/'], 'docs/a.md', true],
  [['./docs'], 'site/docs/a.md', false],
  [['/docs'], 'docs/a.md', true],
  [['src/*.ts'], 'src/deep/a.ts', false],
  [['src/**/*.{ts,tsx}'], 'src/.hidden/a.tsx', true],
  [['app/(shop)/[id]'], 'app/(shop)/[id]/page.tsx', true],
  [['src', '!*.test.ts'], 'src/a.test.ts', false],
  [['!*.test.ts'], 'src/a.ts', true],
  [['café/*'], 'cafe\u0301/menu.txt', true],
  [['private/**'], 'private/odd\nname', true],
  [[], 'a', false],
])('matching %j against %j returns %s', (patterns, path, expected) => {
  expect(globMatcher(patterns)(path)).toBe(expected);
});
