import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { password } from './support/credentials.ts';
import { cliIn } from './support/docket.ts';
import { lastOf, scriptedModel } from './support/model.ts';
import { HAS_PTY } from './support/programs.ts';
import { folderWith } from './support/scratch.ts';
import { CTRL_C, CTRL_D, onTerminal } from './support/terminal.ts';

const ADD = 'def add(a, b):\n    return a + b\n';

async function setUpFolders(script) {
  const server = await scriptedModel(script);
  const config = { ...server.config, guard: { rules: [{ op: 'file.write', level: 'confirm' }] } };
  const cwd = folderWith({ 'a.py': ADD, 'b.py': ADD });
  const home = folderWith({ 'config.yaml': JSON.stringify(config) });
  return { cwd, home, server, docket: cliIn(cwd, home) };
}

describe.skipIf(!HAS_PTY)('on a terminal', () => {
  it('init asks for the address and the model, and can be cancelled', async () => {
    const world = await setUpFolders([]);
    const address = ['Anthropic', `${world.server.model.baseUrl}\r`];
    for (const key of [CTRL_C, CTRL_D])
      expect((await onTerminal(world, ['init'], address, ['or name?', key])).code).toBe(130);
    expect((await onTerminal(world, ['init'], address, ['or name?', '2\r'])).screen).toContain('other is now');
  });

  it('passphrase echoes nothing, and stops at the first Ctrl-C', async () => {
    const world = await setUpFolders([]);
    const typed = `${password()}\r`;
    const { code, screen } = await onTerminal(
      world,
      ['passphrase'],
      ['new passphrase:', typed],
      ['Repeat the new passphrase:', typed],
    );
    expect([code, screen.includes(password())]).toEqual([0, false]);
    expect((await onTerminal(world, ['passphrase'], ['current passphrase:', CTRL_C])).code).toBe(130);
  });

  it('answering no refuses one target, and Ctrl-C cancels the whole run', async () => {
    const world = await setUpFolders(['Adds two numbers.']);
    const fix = ['fix', 'docstrings', '--write'];
    expect((await onTerminal(world, fix, ['[y/N]', CTRL_C])).code).toBe(130);
    expect((await world.docket.json(['history', 'show', 'last'])).status).toBe('cancelled');
    expect([world.server.bodies.length, (await world.docket.json(['patterns'])).items]).toEqual([1, []]);

    expect((await onTerminal(world, fix, ['[y/N]', 'n\r'], ['b.py:1', ''], ['[y/N]', 'y \r'])).code).toBe(3);
    expect(['a.py', 'b.py'].map((path) => readFileSync(join(world.cwd, path), 'utf8') === ADD)).toEqual([true, false]);
  });

  it('chat treats a paste as one turn, and keeps the same session after a failed first turn', async () => {
    const world = await setUpFolders([{ status: 500 }, 'Noted.']);
    const steps = [
      ['> ', 'Hello\r'],
      ['500', ''],
      ['> ', 'one\r\rtwo\rthr'],
      ['thr', 'ee\r'],
      ['Noted.', ''],
      ['> ', CTRL_D],
    ];
    expect((await onTerminal(world, ['chat'], ...steps)).code).toBe(0);
    expect(lastOf(world.server.bodies[1])).toContain('one\n\ntwo\nthree');
    expect((await world.docket.json(['session', 'list'])).items).toHaveLength(1);
  });
});
