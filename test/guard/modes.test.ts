import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { githubToken } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { bytesUnder, cliIn, setUp } from '../support/docket.ts';
import { failure } from '../support/memory.ts';
import { lastOf, scriptedModel, systemOf } from '../support/model.ts';
import { folderWith } from '../support/scratch.ts';

const fenced = (language, code) => `Sure!\n\`\`\`${language}\n${code}\n\`\`\`\nEnjoy.`;
const verdict = (confidence, conflict) => `My verdict: ${JSON.stringify({ confidence, conflict, reason: 'Because' })}`;
const plan = (confidence, ...steps) =>
  JSON.stringify({ confidence, steps: steps.map(([tool, input]) => ({ description: 'Step', tool, input })) });

async function scripted(script, settings, options) {
  const server = await scriptedModel(script, settings);
  return { ...(await setUp({ config: server.config, ...options })), server };
}

describe('code', () => {
  it.each([
    [verdict(8, 6), null],
    [verdict(7, 1), 'confidence 7/10'],
    [verdict(9, 7), 'conflict 7/10'],
    [verdict(11, 1), 'the verdict was unreadable'],
    [{ status: 500 }, 'the judge failed'],
    ['Looks fine to me', 'the verdict was unreadable'],
  ])('after the verdict %s, the escalation reason is: %s', async (judged, reason) => {
    const revised = '#!/usr/bin/env python3\n# ESCALATED by Docket: earlier\nprint(2)';
    const { owner } = await scripted([fenced('python', 'print(1)'), judged, fenced('python', revised)]);
    expect(await owner.runner.code('Print a number')).toMatchObject({
      code: reason ? `#!/usr/bin/env python3\n# ESCALATED by Docket: ${reason}\nprint(2)` : 'print(1)',
      escalated: reason !== null,
      notes: 'Sure!\n\nEnjoy.',
    });
  });

  it('skips the review, only reviews, and continues a session, from the command line', async () => {
    const server = await scriptedModel([
      fenced('ts', 'let a = 1;'),
      fenced('sql', 'select 2;'),
      fenced('ts', 'let b;'),
      verdict(2, 2),
      fenced('ts', 'let c;'),
    ]);
    const docket = cliIn(
      folderWith({ 'q.sql': 'select 1;' }),
      folderWith({ 'config.yaml': JSON.stringify(server.config) }),
    );
    await docket(['session', 'create']);
    expect(await docket(['code', 'Declare a', '--skip-review', '--session', 'last'])).toMatchObject({
      code: 0,
      stdout: 'let a = 1;\n',
    });
    expect((await docket(['code', 'Check it', '--review-only', 'q.sql'])).stdout).toBe('select 2;\n');
    expect([systemOf(server.bodies[1]), lastOf(server.bodies[1])]).toEqual([
      expect.stringContaining('Review the draft'),
      expect.stringContaining('select 1;'),
    ]);
    expect((await docket(['code', 'Rename it', '--session', 'last'])).stdout).toBe(
      '// ESCALATED by Docket: confidence 2/10\nlet c;\n',
    );
    expect(server.bodies[2].messages.slice(1, 3).map(({ content }) => content)).toEqual(['Declare a', 'let a = 1;']);
    expect((await docket.json(['history', '--escalated'])).items).toMatchObject([{ prompt: 'Rename it' }]);
  });

  it('escalates to a remote reviewer only with the opt-in and an approval, and asks no model twice', async () => {
    const [local, remote] = [
      await scriptedModel((_, count) => (count % 2 ? fenced('js', 'a()') : verdict(3, 1))),
      await scriptedModel([fenced('js', 'b()')], { remote: true }),
    ];
    const { owner } = await setUp({
      config: { models: { local: local.model, far: remote.model }, roles: { default: 'local', reviewer: 'far' } },
    });
    await expect(owner.runner.code('Call it')).rejects.toMatchObject({ code: 'remote_not_allowed' });
    const { code, details } = await owner.runner.code('Call it', { privacy: 'remote_allowed' }).catch((error) => error);
    expect([code, remote.requests]).toEqual(['approval_required', []]);
    await owner.guard.approve(details.approvalId);
    expect((await owner.runner.resume(details.runId)).result.code).toMatch(/ESCALATED.*\nb\(\)$/);
    expect([local.bodies.length, remote.bodies.length]).toEqual([4, 1]);
  });

  it('records a pattern after three low-confidence attempts within five minutes', async () => {
    const { owner, clock } = await scripted((body) =>
      systemOf(body).startsWith('Judge') ? verdict(5, 1) : fenced('js', 'a()'),
    );
    const counts = [];
    for (const minutes of [0, 4, 4, 0.5]) {
      clock.time += minutes * 60_000;
      await owner.runner.code('Call it');
      counts.push((await owner.guard.patterns({ kind: 'low_confidence' })).items.length);
    }
    expect(counts).toEqual([0, 0, 0, 1]);
  });
});

describeOnBoth('history', (on) => {
  it('stores a whole run, redacted, until it is erased with its session', async () => {
    const { docket, owner, home } = await scripted(
      [fenced('js', 'draftWord()'), verdict(5, 1), fenced('js', 'finalWord()')],
      {},
      { on },
    );
    const { id: sessionId } = await owner.sessions.create();
    const client = docket.as({ profile: 'ana', role: 'owner', surface: 'editor', metadata: { ticket: 7 } });
    const { runId } = await client.runner.code(`  Cafe\u0301   quibblesome\n${githubToken()} `, { sessionId });
    expect(await owner.history.get(runId)).toMatchObject({
      kind: 'code',
      mode: 'judged',
      status: 'done',
      originalPrompt: expect.stringMatching(/^ {2}Cafe\u0301 {3}quibblesome\n\[REDACTED/),
      prompt: expect.stringMatching(/^Café quibblesome \[REDACTED\S+$/),
      outputs: {
        coder: expect.stringContaining('draftWord'),
        reviewer: expect.stringContaining('finalWord'),
        final: expect.stringContaining('ESCALATED'),
      },
      escalationReason: 'confidence 5/10',
      verdict: { confidence: 5, conflict: 1 },
      models: { coder: 'scripted', judge: 'scripted', reviewer: 'scripted' },
      risk: { level: 'allow' },
      caller: { surface: 'editor', metadata: { ticket: 7 } },
      milliseconds: 0,
    });
    expect(bytesUnder(home).includes(githubToken())).toBe(false);
    await owner.lineage.erase('session', sessionId);
    await expect(owner.history.get(runId)).rejects.toMatchObject({ code: 'erased' });
    for (const word of ['quibblesome', 'draftWord', 'finalWord']) expect(bytesUnder(home).includes(word)).toBe(false);
    expect((await owner.ledger.verify()).ok).toBe(true);
  });

  it('erases a run with the packets that hold its prompt and its answer', async () => {
    const { owner, home } = await scripted(['An answerWord.', 'Another.']);
    const { runId } = await owner.runner.ask('What is quibblesome?');
    const other = await owner.runner.ask('What else?');
    expect(await owner.lineage.erase('run', runId)).toMatchObject({ runs: 1, packets: 1 });
    for (const word of ['quibblesome', 'answerWord']) expect(bytesUnder(home).includes(word)).toBe(false);
    expect((await owner.history.get(other.runId)).outputs.final).toBe('Another.');
  });
});

it('study teaches in a style, with sources', async () => {
  const server = await scriptedModel(['1. What is a router?']);
  const docket = cliIn(
    folderWith({ 'router.py': 'class Router: ...' }),
    folderWith({ 'config.yaml': JSON.stringify(server.config) }),
  );
  expect((await docket(['study', 'the router', '--style', 'quiz'])).stdout).toMatch(
    /What is a router[\s\S]*router\.py/,
  );
  expect(systemOf(server.bodies[0])).toContain('five questions');
});

describe('automation', () => {
  const write = (path) => ['write_file', { path, content: 'Text\n' }];

  it('shows a plan, runs exactly that plan on request, and continues after an approval', async () => {
    const server = await scriptedModel([
      plan(0.9, write('a.txt'), ['run_command', { command: 'rm a.txt' }], write('b.txt')),
      'Another plan',
    ]);
    const project = folderWith({});
    const docket = cliIn(project, folderWith({ 'config.yaml': JSON.stringify(server.config) }));
    const files = () => ['a.txt', 'b.txt'].filter((name) => existsSync(join(project, name)));
    expect((await docket(['automation', 'Shuffle files'])).stdout).toMatch(/1\. log .* planned[\s\S]*2\. confirm /);
    expect([(await docket(['resume', 'last'])).code, files()]).toEqual([2, []]);
    expect([(await docket(['resume', 'last', '--execute'])).code, files()]).toEqual([4, ['a.txt']]);
    await docket(['grants', 'add', 'op:shell']);
    expect([(await docket(['resume', 'last'])).code, files(), server.bodies.length]).toEqual([0, ['b.txt'], 1]);
    expect(readFileSync(join(project, 'b.txt'), 'utf8')).toBe('Text\n');
  });

  it.each([
    ['failed', ['run_command', { command: 'ls absent' }]],
    ['refused', ['read_file', { path: '../outside' }]],
  ])('stops after a step with the status %s', async (status, step) => {
    const { owner } = await scripted([plan(0.9, write('a.txt'), step, write('b.txt'))]);
    const { steps } = await owner.runner.automation('Go', { project: folderWith({}), execute: true });
    expect(steps.map((one) => one.status)).toEqual(['done', status, 'skipped']);
  });

  it.each([
    [0.6, 0],
    [0.5, 2],
    [0.2, 5],
  ])('pauses longer at a confidence of %d', async (confidence, pauseSeconds) => {
    const { owner } = await scripted([plan(confidence, ['run_command', { command: 'frobnicate' }])]);
    const { steps } = await owner.runner.automation('Go', { project: folderWith({}), execute: true });
    expect(await owner.guard.approval(steps[0].approvalId)).toMatchObject({ pauseSeconds });
  });

  it.each([
    ['First, do this.', 'no JSON'],
    [plan(0.9, ['teleport', {}]), 'no tool'],
    [plan(0.9, ['write_file', { path: 'a' }]), 'content'],
    [plan(7, write('a')), 'confidence'],
  ])('refuses the plan %s', async (reply, why) => {
    const { owner } = await scripted([reply]);
    await expect(owner.runner.automation('Go', { project: folderWith({}), execute: true })).rejects.toMatchObject(
      failure('model_error', why),
    );
  });
});
