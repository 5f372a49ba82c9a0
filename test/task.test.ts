import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DocketError, openDocket, readTaskSpec } from '../src/index.ts';
import { password } from './support/credentials.ts';
import { pathsOf, reasonFor, referenceCount, setUp } from './support/docket.ts';
import { folderWith, repositoryWith } from './support/scratch.ts';

const invalid = (text) => ({ code: 'invalid_input', message: expect.stringContaining(text) });

describe('a task', () => {
  test.each([
    ['general', 8000, null],
    ['docstring.fix', 5000, 5],
    ['header.fix', 5000, 5],
    ['test.generate', 16_000, null],
    ['code.generate', 24_000, null],
    ['refactor', 24_000, null],
  ])('of type %s has its default budget and stays local', async (taskType, maxTokens, maxItems) => {
    const { owner } = await setUp();
    expect(await owner.context.build({ summary: 'Do it', taskType })).toMatchObject({
      privacy: 'local_only',
      policy: { remoteAllowed: false },
      task: { maxTokens, maxItems },
    });
  });

  test("gets its default from the user's config, which a project can only lower", async () => {
    const { owner } = await setUp({ config: { taskTypes: { general: { maxTokens: 3000 }, triage: { maxItems: 2 } } } });
    const budgetWith = async (limit) => {
      const project = folderWith({ 'docket.yaml': `taskTypes: { general: { maxTokens: ${limit} } }` });
      return (await owner.context.build({ summary: 'Do it', project })).task.maxTokens;
    };
    expect([await budgetWith(1000), await budgetWith(9000)]).toEqual([1000, 3000]);
    expect((await owner.context.build({ summary: 'Do it', taskType: 'triage' })).task.maxItems).toBe(2);
  });

  test.each([
    [{}, 'no summary'],
    [{ summary: ' \n' }, 'no summary'],
    [{ summary: 'x', max_tokenz: 5 }, 'unknown key "max_tokenz"'],
    [{ summary: 'x', maxTokens: 50, max_tokens: 60 }, 'given twice'],
    [{ summary: 'x', maxTokens: 0 }, 'maxTokens'],
    [{ summary: 'x', maxTokens: '50' }, 'maxTokens'],
    [{ summary: 'x', privacy: 'public' }, 'privacy'],
    [{ summary: 'x', taskType: 'constructor' }, 'Unknown task type'],
    [{ summary: 'x', model: 'large' }, 'Unknown model'],
    [{ summary: 'x', tokenizer: 'gpt-9' }, 'Unknown tokenizer'],
    [{ files: ['a.ts'] }, 'no project'],
    [null, 'expected object'],
  ])('%j is refused with the cause', async (task, cause) => {
    const { owner } = await setUp();
    const error = await owner.context.build(task).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(DocketError);
    expect(error).toMatchObject(invalid(cause));
  });

  test('reads the same from YAML and JSON, however they were saved', async () => {
    const yaml = 'id: 42\ntype: refactor\nsummary: Café\nmax_tokens: 900\nroots: src\nexclude:\nproject: ..\n';
    const json =
      '{"taskId":"42","task_type":"refactor","summary":"Café","maxTokens":900,"roots":["src"],"project":".."}';
    const files = {
      'specs/plain.yaml': yaml,
      'specs/plain.json': json,
      'specs/windows.yaml': `\ufeff${yaml.replaceAll('\n', '\r\n')}`,
      'specs/utf16.json': Buffer.from(`\ufeff${json}`, 'utf16le'),
      'specs/latin.yaml': Buffer.from(yaml, 'latin1'),
    };
    const project = folderWith(files);
    for (const path of Object.keys(files)) {
      expect(await readTaskSpec(join(project, path))).toEqual({
        ...{ taskId: '42', taskType: 'refactor', summary: 'Café', maxTokens: 900, roots: ['src'], project },
      });
    }
  });

  test.each([
    ['summary: x\nmax_token: 5\n', 'unknown key "max_token" (line 2)'],
    ['summary: x\n\nmax_tokens: many\n', '(line 3)'],
    ['summary: x\nsummary: y\n', '(line 2)'],
    ['include:\n  - *.ts\n', 'task.yaml'],
  ])('an invalid spec is reported with its location: %j', async (text, cause) => {
    await expect(readTaskSpec(join(folderWith({ 'task.yaml': text }), 'task.yaml'))).rejects.toMatchObject(
      invalid(cause),
    );
  });
});

describe('privacy', () => {
  const models = {
    laptop: { api: 'openai', baseUrl: 'http://127.0.0.1:11434/v1', model: 'small' },
    tunnel: { api: 'openai', baseUrl: 'http://127.0.0.1:8000/v1', model: 'large', remote: true },
    lookalike: { api: 'openai', baseUrl: 'http://127.0.0.1.llm.invalid/v1', model: 'large' },
  };

  test.each([
    [{}, false],
    [{ local: true }, true],
    [{ model: 'laptop' }, true],
    [{ model: 'default' }, true],
    [{ model: 'laptop', privacy: 'remote_allowed' }, false],
    [{ model: 'tunnel' }, false],
    [{ model: 'lookalike' }, false],
    [{ local: true, privacy: 'remote_allowed' }, true],
  ])('with %j, localOnly content is included: %s', async (task, isIncluded) => {
    const { owner } = await setUp({ config: { localOnly: ['hr/'], models, roles: { default: 'laptop' } } });
    const project = folderWith({ 'hr/pay.txt': 'salary bands', 'notes.txt': 'salary review' });
    const packet = await owner.context.build({
      summary: 'salary',
      project,
      files: ['hr/pay.txt'],
      tree: true,
      ...task,
    });
    expect(packet.text.includes('pay.txt')).toBe(isIncluded);
    expect(reasonFor(packet, 'hr/pay.txt')).toBe(isIncluded ? undefined : 'local_only');
    if (isIncluded) expect(packet.policy.remoteAllowed).toBe(false);
  });

  test('remote use is an opt-in that changes the hash, and some task types and projects override it', async () => {
    const { owner } = await setUp();
    const build = (task) => owner.context.build({ summary: 'Look', privacy: 'remote_allowed', ...task });
    const remote = await build({});
    expect(remote.policy.remoteAllowed).toBe(true);
    expect((await build({ privacy: 'local_only' })).hash).not.toBe(remote.hash);
    for (const task of [
      { taskType: 'security.audit' },
      { project: folderWith({ 'docket.yaml': 'privacy: local_only' }) },
    ]) {
      const packet = await build(task);
      expect(packet.policy.remoteAllowed).toBe(false);
      expect(packet.receipt.notes[0]).toContain('local_only, because');
    }
  });
});

describe('config', () => {
  test.each(['privacy: remote_allowed', 'redaction: { allow: [0123456789ab] }', 'models: {}'])(
    'a repository cannot set %s',
    async (line) => {
      const { owner } = await setUp();
      const project = folderWith({ 'docket.yaml': line });
      await expect(owner.context.build({ summary: 'x', project })).rejects.toMatchObject(invalid('docket.yaml'));
    },
  );

  test("a repository's rules and the user's also apply in its subfolders", async () => {
    const { owner } = await setUp({ config: { forbidden: ['app/legal'] } });
    const files = { 'app/vault/a.txt': 'heron', 'app/legal/b.txt': 'heron', 'app/c.txt': 'heron' };
    const project = join(repositoryWith({ 'docket.yaml': 'forbidden: [app/vault]', ...files }), 'app');
    expect(pathsOf(await owner.context.build({ summary: 'heron', project }))).toEqual(['c.txt']);
  });

  test('an error in config.yaml is reported with its line number, and without the text around it', async () => {
    const open = (text) => openDocket({ home: folderWith({ 'config.yaml': text }) }).catch((thrown) => thrown);
    expect(await open('privacy: local_only\nlocalonly: [a]\n')).toMatchObject(
      invalid('unknown key "localonly" (line 2)'),
    );
    const error = await open(`redaction:\n  values: [${password()}\nprivacy: x`);
    expect(error).toMatchObject(invalid('config.yaml'));
    expect(error.message).not.toContain(password());
  });

  test('config passed to the library is merged over the file', async () => {
    const home = folderWith({ 'config.yaml': 'forbidden: [a.txt]\n' });
    const { owner } = await setUp({ home, config: { exclude: ['b.txt'] } });
    const project = folderWith({ 'a.txt': 'heron', 'b.txt': 'heron', 'c.txt': 'heron' });
    expect(pathsOf(await owner.context.build({ summary: 'heron', project }))).toEqual(['c.txt']);
  });
});

describe('other tokenizers', () => {
  const project = () =>
    folderWith(
      Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((at) => [`${at}.txt`, 'The heron stands still.\n'.repeat(at)])),
    );

  test('a tokenizer.json is counted exactly', async () => {
    // The tokenizer has no merges and no vocabulary, so every character is one token.
    const tokenizer = {
      ...{ added_tokens: [], normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null },
      model: { type: 'BPE', vocab: { '?': 0 }, merges: [], unk_token: '?', fuse_unk: false },
    };
    const path = join(folderWith({ 'tokenizer.json': JSON.stringify(tokenizer) }), 'tokenizer.json');
    const { owner, agent } = await setUp();
    const packet = await owner.context.build({ summary: 'heron', project: project(), tokenizer: path, maxTokens: 600 });
    expect(packet.tokens).toBe(packet.text.length);
    expect(packet.tokens).toBeGreaterThan(500);
    expect(packet.tokens).toBeLessThanOrEqual(600);
    expect(packet.receipt).toMatchObject({
      estimated: false,
      tokenizer: expect.stringMatching(/^tokenizer\.json:\w+$/),
    });
    await expect(agent.context.build({ summary: 'x', tokenizer: path })).rejects.toMatchObject({ code: 'forbidden' });
  });

  test('a model without a tokenizer gets a safety margin, and its count is marked as estimated', async () => {
    const hosted = { api: 'anthropic', baseUrl: 'https://llm.invalid/v1', model: 'large' };
    const { owner } = await setUp({ config: { models: { hosted } } });
    const packet = await owner.context.build({ summary: 'heron', project: project(), model: 'hosted', maxTokens: 200 });
    expect(packet.receipt).toMatchObject({ estimated: true, margin: 0.25 });
    expect(packet.tokens).toBe(Math.ceil(referenceCount(packet.text) * 1.25));
    expect(packet.tokens).toBeLessThanOrEqual(200);
  });
});
