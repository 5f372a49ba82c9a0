import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../../../test/support/scratch.ts';
import { findBash, placesOfBash } from './bash.ts';

it("looks on the search path after the system's folders, and never in the project", () => {
  expect(placesOfBash('.:/app/node_modules/.bin::/nix/store/a/bin', 'linux')).toEqual([
    '/bin/bash',
    '/usr/bin/bash',
    '/nix/store/a/bin/bash',
  ]);
});

it("takes Git's Bash on Windows, and not that of WSL", () => {
  expect(placesOfBash(String.raw`C:\Windows\System32;C:\Program Files\Git\cmd`, 'win32')).toEqual([
    String.raw`C:\Program Files\Git\bin\bash.exe`,
  ]);
});

it('falls back to no other shell', () => {
  const folder = folderWith({ bash: '' });
  expect(findBash([join(folder, 'absent'), join(folder, 'bash')])).toBe(join(folder, 'bash'));
  expect(() => findBash([join(folder, 'absent')])).toThrow('Bash, which was not found');
});
