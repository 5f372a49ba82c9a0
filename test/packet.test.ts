import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { describe, expect, test } from 'vitest';
import { githubToken, password, privateKey } from './support/credentials.ts';
import { bytesUnder, pathsOf, reasonFor, referenceCount, setUp } from './support/docket.ts';
import { folderWith, scratch, writeFiles } from './support/scratch.ts';

const line = fc.oneof(
  fc.lorem({ maxCount: 8 }),
  fc.string({ unit: 'grapheme', maxLength: 20 }),
  fc.constantFrom('', '```', '`````', '~~~', '# Task', '## a.ts:1-2', '<|endoftext|>', '/', '   ', '<!--'),
  fc.constantFrom('function heron() {', '}', 'def heron():', '  return heron', `token = "${githubToken()}"`),
);
const names = ['a.ts', 'b.py', 'c.md', 'd/e.txt', 'f`g.js', 'h\n# Task\n```.txt', '日本.go'];
const content = fc.array(line, { maxLength: 90, size: 'max' }).map((lines) => `${lines.join('\n')}\nheron\n`);
const files = fc.dictionary(fc.constantFrom(...names), content, { minKeys: 2 });
const summary = fc.array(line, { maxLength: 3 }).map((lines) => `heron ${lines.join('\n')}`);

describe('for any project and task', () => {
  test('the token count is exact and within the budget, or the error reports the tokens needed', async () => {
    const { owner } = await setUp();
    const limits = fc.record({
      maxTokens: fc.integer({ min: 1, max: 1500 }),
      maxItems: fc.integer({ min: 2, max: 9 }),
    });
    const property = fc.asyncProperty(
      files,
      summary,
      limits,
      fc.boolean(),
      fc.boolean(),
      async (files, summary, limits, names, tree) => {
        const task = {
          summary,
          project: folderWith(files),
          files: names ? Object.keys(files).slice(0, 1) : [],
          tree,
          ...limits,
        };
        const packet = await owner.context.build(task).catch((error) => {
          expect(error.code).toBe('over_budget');
          expect(error.details.needed).toBeGreaterThan(task.maxTokens);
          task.maxTokens = error.details.needed;
          return owner.context.build(task);
        });
        expect(packet.tokens).toBe(referenceCount(packet.text));
        expect(packet.tokens).toBeLessThanOrEqual(task.maxTokens);
        expect(packet.items.length).toBeLessThanOrEqual(task.maxItems);
        expect(packet.receipt.sections.reduce((sum, { tokens }) => sum + tokens, 0)).toBe(packet.tokens);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 80 });
  });

  test('a Markdown parser finds only the headings and fences that Docket wrote', async () => {
    const { owner } = await setUp();
    const property = fc.asyncProperty(files, summary, async (files, summary) => {
      const packet = await owner.context.build({ summary, project: folderWith(files) });
      const nodes = fromMarkdown(packet.text).children;
      expect(nodes.filter(({ type }) => type === 'code').map(({ value }) => value)).toEqual(
        packet.parts.map(({ body }) => body),
      );
      expect(nodes.filter(({ depth }) => depth === 1)).toHaveLength(packet.receipt.sections.length);
      expect(nodes.filter(({ depth }) => depth === 2)).toHaveLength(packet.items.length);
      expect(nodes.every(({ type }) => type === 'code' || type === 'heading')).toBe(true);
    });
    await fc.assert(property, { seed: 3, numRuns: 40 });
  });

  test("the hash depends on the content, and not on the folder, the time or the index's history", async () => {
    const { owner, clock } = await setUp();
    const reusedFolder = scratch();
    const property = fc.asyncProperty(files, summary, async (files, summary) => {
      for (const name of names) rmSync(join(reusedFolder, name), { force: true });
      const first = await owner.context.build({ summary, project: writeFiles(reusedFolder, files), maxTokens: 700 });
      const copy = scratch();
      cpSync(reusedFolder, copy, { recursive: true });
      clock.time += 1000;
      const second = await owner.context.build({ summary, project: copy, maxTokens: 700, taskId: 'other' });
      expect([second.hash, second.text, second.items]).toEqual([first.hash, first.text, first.items]);
      expect(second.id).not.toBe(first.id);
    });
    await fc.assert(property, { seed: 4, numRuns: 40 });
  });

  test('each item contains exactly its lines, and no line appears twice', async () => {
    const { owner } = await setUp();
    const property = fc.asyncProperty(files, fc.integer({ min: 50, max: 2000 }), async (files, maxTokens) => {
      const packet = await owner.context.build({ summary: 'heron', project: folderWith(files), maxTokens });
      const code = packet.items.filter(({ kind }) => kind === 'code');
      const shown = code.flatMap(({ path, startLine, endLine, part }) => {
        const lines = files[path].split('\n').slice(startLine - 1, endLine);
        expect(packet.parts[part].body.replace(/\[REDACTED:[^\]]+\]/g, githubToken())).toBe(lines.join('\n'));
        return lines.map((_, at) => `${path}:${startLine + at}`);
      });
      expect(new Set(shown).size).toBe(shown.length);
    });
    await fc.assert(property, { seed: 5, numRuns: 40 });
  });
});

describe('secrets', () => {
  test('are masked in code, in the task and in file names, identically after a restart, and are never stored', async () => {
    const project = folderWith({
      'deploy.ts': `export const deploy = () => connect({ token: '${githubToken()}', retries: 3 });\n`,
      'deploy.yaml': `deploy:\n  db_password: ${password()}\n`,
      [`deploy-${githubToken('name')}.txt`]: 'deploy notes',
    });
    const { docket, owner, reopen, home } = await setUp();
    const task = { summary: `deploy fails with ${githubToken()}`, project, tree: true };
    const packet = await owner.context.build(task);
    const [placeholder] = packet.text.match(/(?<=fails with )\S+/);
    expect(placeholder).toMatch(/^\[REDACTED:github[\w-]*:[0-9a-f]{12}\]$/);
    expect(packet.text).toContain(`connect({ token: '${placeholder}', retries: 3 })`);
    expect(packet.policy.redactions).toBe(3);
    await docket.close();

    const stored = bytesUnder(home);
    for (const secret of [githubToken(), password(), githubToken('name')]) {
      expect(JSON.stringify(packet)).not.toContain(secret);
      expect(stored.includes(secret)).toBe(false);
    }
    expect(bytesUnder(join(home, 'cache')).includes('retries')).toBe(false);
    expect((await (await reopen()).owner.context.build(task)).text).toBe(packet.text);
  });

  test('a private key that is longer than a chunk is fully masked, and the lines after it keep their numbers', async () => {
    const { pem, lines } = privateKey(150);
    const project = folderWith({ 'signer.py': `KEY = """\n${pem}\n"""\n\n\ndef sign_receipt():\n    return KEY\n` });
    const { owner } = await setUp();
    const packet = await owner.context.build({ summary: `sign_receipt ${lines[80].slice(0, 12)}`, project });
    expect(lines.filter((text) => packet.text.includes(text))).toEqual([]);
    expect(packet.items.find(({ symbols }) => symbols.includes('sign_receipt')).endLine).toBe(158);
  });

  test("the user's and the project's rules add to detection, and a false positive can be allowed", async () => {
    const project = folderWith({
      'docket.yaml': "redaction:\n  patterns: [{ kind: ticket, pattern: 'TCK-\\d+' }]\n",
      'notes.txt': `heron TCK-1234 Bluebird ana@corp.invalid ${githubToken()}\n`,
    });
    const { owner, reopen } = await setUp({ config: { redaction: { values: ['Bluebird'], personal: ['email'] } } });
    const { text, receipt } = await owner.context.build({ summary: 'heron', project });
    expect(text).not.toMatch(/TCK-1234|Bluebird|ana@/);
    const allow = [receipt.redactions.find(({ kind }) => kind.startsWith('github')).fingerprint];
    const lenient = (await reopen({ config: { redaction: { allow } } })).owner;
    expect((await lenient.context.build({ summary: 'heron', project })).text).toContain(githubToken());
  });
});

describe('the receipt', () => {
  const birds = () =>
    folderWith({
      ...Object.fromEntries(
        Array.from({ length: 40 }, (_, at) => [`birds/${at}.txt`, 'A heron waits by the river.\n'.repeat(5)]),
      ),
      'fish.txt': 'A pike.\n',
      'logo.png': Buffer.of(0x89, 0, 1, 0, 0),
    });

  test('lists the best excluded items with reasons, and counts all of them', async () => {
    const { owner } = await setUp();
    const byBudget = await owner.context.build({ summary: 'heron', project: birds(), maxTokens: 200 });
    const { budget, ...others } = byBudget.receipt.leftOut;
    expect(others).toEqual({ file_limit: 10, binary: 1 });
    expect(budget).toBeGreaterThanOrEqual(30 - byBudget.items.length);
    expect(byBudget.receipt.excluded.filter(({ kind, reason }) => kind === 'code' && reason === 'budget')).toHaveLength(
      25,
    );
    expect(byBudget.items[0]).toMatchObject({ kind: 'code', score: 1, reason: expect.stringContaining('heron') });
    const byItems = await owner.context.build({ summary: 'heron', project: birds(), maxItems: 3 });
    expect(Object.keys(byItems.receipt.leftOut).sort()).toEqual(['binary', 'item_limit']);
  });

  test('explains any path, and reports when it had to apply the rules again', async () => {
    const { owner } = await setUp();
    const project = birds();
    const packet = await owner.context.build({ summary: 'heron', project, maxTokens: 200 });
    writeFiles(project, { '.env': 'A=1', '.gitignore': 'out/\n', 'out/deep/x.txt': 'heron' });
    const answers = [
      [join(project, packet.items[0].path), 'included', false],
      ['./logo.png', 'binary', false],
      ['birds/35.txt', 'budget', true],
      ['birds/9.txt', 'file_limit', false],
      ['fish.txt', 'no_match', true],
      ['.env', 'forbidden_path', true],
      ['out/deep/x.txt', 'ignored', true],
      ['birds', 'not_a_file', true],
      ['../elsewhere.txt', 'not_found', true],
    ];
    for (const [path, reason, afresh] of answers)
      expect(await owner.context.why(packet.id, path)).toMatchObject({ reason, afresh });
  });

  test('two packets are compared by item, and the earlier one is unchanged', async () => {
    const { owner } = await setUp();
    const project = folderWith({ 'a.txt': 'heron one', 'b.txt': 'heron two', 'c.txt': 'heron same' });
    const before = await owner.context.build({ summary: 'heron', project });
    rmSync(join(project, 'a.txt'));
    writeFiles(project, { 'b.txt': 'heron three', 'd.txt': 'heron four' });
    const after = await owner.context.build({ summary: 'heron', project, maxTokens: 500 });
    expect(await owner.context.diff(before.id, after.id)).toMatchObject({
      same: false,
      settings: [{ name: 'maxTokens', from: '8000', to: '500' }],
      removed: [{ path: 'a.txt' }],
      added: [{ path: 'd.txt' }],
      changed: [{ path: 'b.txt' }],
      patch: expect.stringContaining('+heron three'),
    });
    expect((await owner.context.get(before.id)).text).toBe(before.text);
  });
});

describe("a user's own source", () => {
  const tickets = (count, extra = {}) => ({
    name: 'support-tickets',
    offer: async () => ({
      candidates: Array.from({ length: count }, (_, at) => ({
        ...{ kind: 'ticket', heading: `Ticket ${at}`, text: `Login fails with ${githubToken()}`, score: 1 / (at + 1) },
        ...{ reason: 'is open', origin: { id: `T${at}` }, ...extra },
      })),
    }),
  });
  const project = () =>
    folderWith(
      Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`${at}.txt`, 'Login goes here.\n'.repeat(8)])),
    );
  const tokensIn = (packet, section) => packet.receipt.sections.find(({ name }) => name === section)?.tokens ?? 0;

  test('is redacted, counts as external, and shares the budget', async () => {
    const { owner } = await setUp({ sources: [tickets(100)] });
    const packet = await owner.context.build({ summary: 'login', project: project(), maxTokens: 1000 });
    expect(packet.text).toContain('# Support tickets\n\n## Ticket 0\n');
    expect(packet.text).not.toContain(githubToken());
    expect(packet.trust).toBe('external');
    expect(tokensIn(packet, 'support-tickets')).toBeGreaterThan(150);
    expect(tokensIn(packet, 'code')).toBeGreaterThan(600);
  });

  test('leaves its unused budget to other sources, and obeys localOnly', async () => {
    const { owner } = await setUp({ sources: [tickets(3, { localOnly: true })] });
    const packet = await owner.context.build({ summary: 'login', project: project(), maxTokens: 1000 });
    expect(tokensIn(packet, 'code')).toBeGreaterThan(930);
    expect(reasonFor(packet, undefined)).toBe('local_only');
    expect(pathsOf(packet)).toHaveLength(packet.items.length);
  });

  test('stops the build when it fails', async () => {
    const broken = { name: 'broken', offer: () => Promise.reject(new Error('The tracker is down')) };
    const { owner } = await setUp({ sources: [broken] });
    await expect(owner.context.build({ summary: 'login' })).rejects.toMatchObject({
      name: 'DocketError',
      message: 'The tracker is down',
    });
    expect((await owner.ledger.list()).items).toEqual([]);
  });
});
