import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { githubToken } from './support/credentials.ts';
import { bytesUnder, cliIn, setUp } from './support/docket.ts';
import { failure } from './support/memory.ts';
import { lastOf, scriptedModel } from './support/model.ts';
import { HAS_PYTEST } from './support/programs.ts';
import { folderWith, writeFiles } from './support/scratch.ts';

async function repositoryWith(files, script, config = {}, settings = {}) {
  const project = folderWith(files);
  const server = await scriptedModel(
    typeof script === 'function' ? (body, count) => script(body, count, project) : script,
    settings,
  );
  const parts = await setUp({ home: folderWith({ 'config.yaml': JSON.stringify({ ...server.config, ...config }) }) });
  const read = (path) => readFileSync(join(project, path), 'utf8');
  return { ...parts, project, server, read, actions: parts.owner.repository, docket: cliIn(project, parts.home) };
}

const statusesOf = ({ targets }) => targets.map(({ status }) => status);

describe('fix docstrings', () => {
  const ADD = 'def add(a, b):\n    return a + b\n';

  it('checks without a model, shows a diff from one small local packet, and then writes exactly that diff', async () => {
    const { docket, project, read, server } = await repositoryWith({ 'a.py': ADD }, [
      'Adds two numbers.',
      'Something else.',
    ]);
    expect(await cliIn(project)(['fix', 'docstrings', '--check'])).toMatchObject({ code: 1, stdout: 'a.py:1  add\n' });
    const {
      targets: [target],
      diff,
    } = await docket.json(['fix', 'docstrings']);
    expect([diff, read('a.py')]).toEqual([expect.stringContaining('+    """Adds two numbers."""'), ADD]);
    const { items } = await docket.json(['packet', 'list', '--task', target.taskId]);
    expect(items).toMatchObject([
      { id: target.packetId, taskType: 'docstring.fix', privacy: 'local_only', maxTokens: 5000 },
    ]);
    expect(await docket.json(['packet', 'show', target.packetId])).toMatchObject({
      policy: { remoteAllowed: false },
      task: { maxItems: 5 },
      items: [{ path: 'a.py' }],
    });

    expect(await docket(['resume', 'last', '--execute'])).toMatchObject({
      code: 0,
      stdout: diff,
      stderr: expect.stringMatching(/written +a\.py:1 +add +packet/),
    });
    expect([read('a.py'), server.bodies.length]).toEqual([expect.stringContaining('Adds two numbers.'), 1]);
    expect(await docket(['fix', 'docstrings', '--check'])).toMatchObject({ code: 0, stdout: '' });
  });

  it('preserves secrets, line endings and file mode, and continues after an unusable reply and a changed file', async () => {
    const source = `export function a() {\r\n  return '${githubToken()}';\r\n}\r\nexport function junk() {}\r\n`;
    const { actions, project, read, home, server } = await repositoryWith(
      { 'a.ts': source, 'b.py': ADD, 'c.go': 'package c\n\nfunc C() {}\n' },
      (body, _, folder) => {
        if (lastOf(body).includes('function add')) writeFiles(folder, { 'b.py': `${ADD}# Mine\n` });
        return lastOf(body).includes('function junk,') ? 'Returns [REDACTED:github-token].' : 'Does its work.';
      },
    );
    chmodSync(join(project, 'a.ts'), 0o750);
    const report = await actions.fixDocstrings({ project, write: true });
    expect(statusesOf(report)).toEqual(['written', 'failed', 'failed', 'written']);
    expect(report.targets[2].problem).toContain('changed after it was read');
    expect([read('a.ts'), read('b.py')]).toEqual([`/** Does its work. */\r\n${source}`, `${ADD}# Mine\n`]);
    expect(statSync(join(project, 'a.ts')).mode & 0o777).toBe(0o750);
    expect(JSON.stringify([report, server.bodies]) + bytesUnder(home)).not.toContain(githubToken());
  });

  it('sends no localOnly file to a remote model, and writes nothing until a required approval is given', async () => {
    const files = {
      'a.py': ADD,
      'hr/b.py': ADD,
      'docket.yaml': 'localOnly: [hr/]\nguard: { rules: [{ op: file.write, level: confirm }] }',
    };
    const { actions, owner, project, read, server } = await repositoryWith(
      files,
      ['Adds two numbers.'],
      {},
      { remote: true },
    );
    const report = await actions.fixDocstrings({ project, write: true, privacy: 'remote_allowed' });
    expect([statusesOf(report), read('a.py'), server.bodies.length]).toEqual([['waiting', 'refused'], ADD, 1]);
    expect((await owner.guard.approve(report.targets[0].approvalId)).description).toContain(
      '+    """Adds two numbers."""',
    );
    await owner.runner.resume(report.runId);
    expect(read('a.py')).toContain('"""Adds two numbers."""');
  });
});

it('fix headers follows the template, and asks the model only for a missing summary', async () => {
  const files = {
    'docket.yaml': 'headers: { template: "{path}: {summary}" }',
    'run.py': '#!/usr/bin/env python3\nprint(1)\n',
    'moved.ts': '// old/place.ts: Holds a constant.\n\nexport const a = 1;\n',
    'README.md': '# Title\n',
  };
  const { docket, read, server } = await repositoryWith(files, ['Sure!\nPrints a number. It does so once.']);
  expect(await docket(['fix', 'headers', '--check'])).toMatchObject({ code: 1, stdout: 'moved.ts\nrun.py\n' });
  expect(await docket(['fix', 'headers', '--write'])).toMatchObject({ code: 0 });
  expect(read('run.py')).toMatch(/^#!.*\n+# run\.py: Prints a number\.\n/);
  expect([read('moved.ts'), server.bodies.length]).toEqual([files['moved.ts'].replace('old/place', 'moved'), 1]);
  expect((await docket(['fix', 'headers', '--check'])).code).toBe(0);
});

describe.skipIf(!HAS_PYTEST)('generate tests, with pytest', () => {
  const CONFIG = { guard: { allowCommands: ['npx vitest run *', 'python3 -m pytest *'] } };
  const VITEST = {
    files: {
      'package.json': '{"type": "module", "devDependencies": {"vitest": "*"}}',
      '.gitignore': 'node_modules',
      'src/add.ts': 'export const add = (a, b) => a + b;\n',
      'src/old.spec.ts': "import { it } from 'vitest';\nit('is old', () => {});\n",
    },
    target: 'src/add.ts',
    path: 'src/add.spec.ts',
    test: (sum) =>
      `import { expect, it } from 'vitest';\nimport { add } from './add.ts';\nit('test_zero', () => expect(add(0, 0)).toBe(0));\nit('test_sum', () => expect(add(1, 2)).toBe(${sum}));`,
  };
  const PYTEST = {
    files: {
      'calc.py': 'def add(a, b):\n    return a + b\n',
      'tests/test_old.py': 'def test_old():\n    assert "is old"\n',
    },
    target: 'add',
    path: 'tests/test_calc.py',
    test: (sum) =>
      `from calc import add\n\ndef test_zero():\n    assert add(0, 0) == 0\n\ndef test_sum():\n    assert add(1, 2) == ${sum}`,
  };
  const fenced = (code) => `Here:\n\`\`\`\n${code}\n\`\`\``;

  it.each([
    ['Vitest', VITEST],
    ['pytest', PYTEST],
  ])(
    'follows the conventions of a %s project, and sends a failure back to the model',
    async (_, { files, target, path, test }) => {
      const { actions, project, server, read } = await repositoryWith(
        files,
        [test(4), test(4), test(3)].map(fenced),
        CONFIG,
      );
      symlinkSync(resolve('node_modules'), join(project, 'node_modules'));
      expect(await actions.generateTests(target, { project })).toMatchObject({
        passed: null,
        targets: [{ path, status: 'proposed' }],
      });
      expect(existsSync(join(project, path))).toBe(false);
      const report = await actions.generateTests(target, { project, write: true });
      expect(report).toMatchObject({
        passed: true,
        runs: 2,
        tests: [
          { name: 'test_zero', passed: true },
          { name: 'test_sum', passed: true },
        ],
      });
      expect(lastOf(server.bodies[1])).toContain('is old');
      expect(lastOf(server.bodies[2])).toMatch(/not ok.*test_sum|test_sum FAILED/);
      expect(read(path)).toBe(`${test(3)}\n`);
    },
  );

  it('waits for approval to run the tests, stops after its repairs, and reports which tests pass', async () => {
    const { docket, server } = await repositoryWith(PYTEST.files, [fenced(PYTEST.test(4))]);
    expect((await docket(['generate', 'tests', 'calc.py', '--write', '--repairs', '1'])).code).toBe(4);
    await docket(['grants', 'add', 'tool:run_command', '--uses', '5']);
    expect(await docket(['resume', 'last'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/pass +test_zero\nFAIL +test_sum\n.*after 2 runs/),
    });
    expect(server.bodies).toHaveLength(2);
  });
});

describe('generate code', () => {
  const FILES = {
    'src/limit.ts': `export const limit = 1;\nconst token = '${githubToken()}';\n`,
    'lib/other.ts': 'export const limit = 1;\n',
  };
  const edit = (path, search, replace) =>
    `${path}\n<<<<<<< SEARCH\n${search && `${search}\n`}=======\n${replace}\n>>>>>>> REPLACE\n`;
  const RAISE = edit('src/limit.ts', 'export const limit = 1;', 'export const limit = 2;');

  it('sends invalid edits back to the model once, and writes valid ones', async () => {
    const { docket, read, server } = await repositoryWith(FILES, [
      edit('src/limit.ts', 'absent', 'x'),
      `Done!\n${RAISE}${edit('src/new.ts', '', 'export {};')}`,
    ]);
    expect(await docket(['generate', 'code', 'Raise the limit', '--root', 'src', '--write'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('+++ b/src/new.ts'),
    });
    expect(lastOf(server.bodies[1])).toContain('not in the file');
    expect(read('src/limit.ts')).toBe(FILES['src/limit.ts'].replace('= 1', '= 2'));
  });

  it.each([
    [edit('lib/other.ts', 'export const limit = 1;', ''), 'model_error', 'out of scope'],
    [edit('src/.env', '', 'A=1'), 'model_error', 'forbidden'],
    [edit('../up.ts', '', 'export {};'), 'forbidden', 'out of the project'],
    [edit('src/new.ts', '', 'export const = ;'), 'model_error', 'would not parse'],
    [edit('src/new.ts', '', "const a = '[REDACTED:github-token:0123456789ab]';"), 'model_error', 'placeholder'],
  ])('writes nothing if one edit is %j', async (bad, code, why) => {
    const { actions, project, read } = await repositoryWith(FILES, [RAISE + bad]);
    await expect(
      actions.generateCode('Raise the limit', { project, roots: ['src'], write: true }),
    ).rejects.toMatchObject(failure(code, why));
    expect(read('src/limit.ts')).toBe(FILES['src/limit.ts']);
  });
});
