import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../../../test/support/scratch.ts';
import { bashCandidates, findBash } from './bash.ts';

it("searches PATH after the system's folders, and never the project", () => {
  expect(bashCandidates('.:/app/node_modules/.bin::/nix/store/a/bin', 'linux')).toEqual([
    '/bin/bash',
    '/usr/bin/bash',
    '/nix/store/a/bin/bash',
  ]);
});

it("uses Git's Bash on Windows, and not WSL's", () => {
  expect(bashCandidates(String.raw`C:\Windows\System32;C:\Program Files\Git\cmd`, 'win32')).toEqual([
    String.raw`C:\Program Files\Git\bin\bash.exe`,
  ]);
});

it('does not fall back to another shell', () => {
  const folder = folderWith({ bash: '' });
  expect(findBash([join(folder, 'absent'), join(folder, 'bash')])).toBe(join(folder, 'bash'));
  expect(() => findBash([join(folder, 'absent')])).toThrow('Bash, which was not found');
});
