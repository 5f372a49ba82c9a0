import { cpSync, mkdirSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI, runNode } from './support/docket.ts';
import { scratch } from './support/scratch.ts';

it('the command reuses its bytecode, replaces it when damaged, and runs where it cannot be written', async () => {
  const copy = scratch();
  cpSync('package.json', join(copy, 'package.json'));
  cpSync(CLI, join(copy, 'cli.js'));
  cpSync(join(dirname(CLI), 'cli'), join(copy, 'cli'), { recursive: true, filter: (path) => !/\.bytecode/.test(path) });
  const expectHelp = async () =>
    expect(await runNode([join(copy, 'cli.js'), '--help'])).toMatchObject({ code: 0, stderr: '' });
  const cached = () => readdirSync(join(copy, 'cli')).filter((name) => /^main.*\.bytecode/.test(name));

  await expectHelp();
  const cache = join(copy, 'cli', cached()[0]);
  const { ino, size } = statSync(cache);
  await expectHelp();
  expect(statSync(cache).ino).toBe(ino);

  truncateSync(cache, 1000);
  await expectHelp();
  await expectHelp();
  expect(statSync(cache).size).toBeGreaterThan(size / 2);

  // A folder at the cache's path prevents even root from writing the file.
  rmSync(cache);
  mkdirSync(cache);
  await expectHelp();
  expect(cached()).toHaveLength(1);
});
