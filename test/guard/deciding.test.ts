import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { defineTool } from '../../src/index.ts';
import { password } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { bytesUnder, cliIn, LIBRARY, runNode, setUp } from '../support/docket.ts';
import { failure } from '../support/memory.ts';
import { folderWith } from '../support/scratch.ts';

/** The risk of a harmless tool for each level. Dangerous commands are only ever rated, never run. */
const RISKS = { allow: 1, log: 3, confirm: 5, confirm_sensitive: 7, verify: 8, block: 9 };

async function guarded(options = {}) {
  const ran = [];
  const tools = Object.entries(RISKS).map(([level, risk]) =>
    defineTool({
      name: `at_${level}`,
      description: '',
      risk,
      input: z.object({ note: z.string().optional() }),
      run: () => ran.push(level),
    }),
  );
  const parts = await setUp({ ...options, tools });
  const after =
    (seconds, answer = true) =>
    async (request) => {
      parts.clock.time += (request.pauseSeconds + seconds) * 1000;
      return answer;
    };
  const kinds = async () => (await parts.owner.guard.patterns()).items.map(({ kind }) => kind).reverse();
  return { ...parts, ran, after, kinds };
}

const refusal = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

describeOnBoth('the guard', (on) => {
  it("applies each level in a run, with that level's pause", async () => {
    const { owner, ran, after, kinds, home } = await guarded({ on });
    await owner.guard.setPassphrase(password());
    const pauses = [];
    const confirm = (request) => {
      pauses.push(request.pauseSeconds);
      return after(2, { passphrase: password() })(request);
    };
    for (const level of Object.keys(RISKS).slice(0, -1)) {
      const { runId } = await owner.tools.call(`at_${level}`, {}, { confirm });
      expect((await owner.history.get(runId)).decisions.at(-1)).toMatchObject({ level, outcome: 'allowed' });
    }
    await owner.guard.grant({ scope: 'tool:*', level: 'verify', passphrase: password() });
    expect(await refusal(owner.tools.call('at_block', {}, { confirm }))).toMatchObject({
      code: 'blocked',
      hint: expect.stringContaining('would be allowed'),
    });
    expect({ ran, pauses, kinds: await kinds() }).toEqual({
      ran: Object.keys(RISKS).slice(0, -1),
      pauses: [0, 3, 10],
      kinds: ['refusal'],
    });
    expect(bytesUnder(home).includes(password())).toBe(false);
    expect((await owner.ledger.verify()).ok).toBe(true);
  });

  it('refuses to resume an action that was denied, and asks again only for a new run', async () => {
    const { owner, agent, ran } = await guarded({ on });
    const { details } = await refusal(agent.tools.call('at_confirm', {}));
    await owner.guard.deny(details.approvalId);
    const resumed = await refusal(agent.runner.resume(details.runId));
    expect(resumed).toMatchObject({ ...failure('forbidden', 'denied'), details: { approvalId: details.approvalId } });
    expect((await owner.history.get('last')).status).toBe('refused');
    expect([ran, (await owner.guard.approvals()).items.map(({ status }) => status)]).toEqual([[], ['denied']]);
    await expect(agent.tools.call('at_confirm', {})).rejects.toMatchObject({ code: 'approval_required' });
  });

  it('limits an approval to one action, one use and a time, and lets no agent approve', async () => {
    const { owner, agent, ran, clock } = await guarded({ on });
    const call = (note) => agent.tools.call('at_confirm_sensitive', { note }, { confirm: async () => true });
    const { code, details } = await refusal(call('a'));
    expect(code).toBe('approval_required');
    await expect(agent.guard.approve(details.approvalId)).rejects.toMatchObject({ code: 'forbidden' });
    await expect(owner.guard.approve(details.approvalId)).rejects.toMatchObject(failure('conflict', '3 s to go'));
    clock.time += 5000;
    await owner.guard.approve(details.approvalId);
    await expect(call('b')).rejects.toMatchObject({ code: 'approval_required' });
    expect(await agent.runner.resume(details.runId)).toMatchObject({ kind: 'tools', result: { ok: true } });
    await expect(agent.runner.resume(details.runId)).rejects.toMatchObject({ code: 'conflict' });

    const again = await refusal(call('a'));
    clock.time += 5000;
    await owner.guard.approve(again.details.approvalId);
    clock.time += 3_600_000;
    await expect(call('a')).rejects.toMatchObject({ code: 'approval_required' });
    expect(ran).toHaveLength(1);
    expect((await owner.guard.approvals()).items.map(({ status }) => status)).toEqual([
      'pending',
      'expired',
      'expired',
      'used',
    ]);
  });

  it('limits a grant by scope, level, secret, uses and time, and records each change on the ledger', async () => {
    const { owner, agent, ran, clock, home } = await guarded({ on });
    const waits = (...args) => expect(agent.tools.call(...args)).rejects.toMatchObject({ code: 'approval_required' });
    await expect(agent.guard.grant({ scope: 'tool:*' })).rejects.toMatchObject({ code: 'forbidden' });
    await owner.guard.grant({ scope: 'op:shell' });
    await owner.guard.grant({ scope: 'tool:*', uses: 2, secret: password('grant') });
    const live = { grantSecret: password('grant') };
    await waits('at_confirm');
    await waits('at_confirm_sensitive', {}, live);
    for (const _ of [1, 2]) await agent.tools.call('at_confirm', {}, live);
    await waits('at_confirm', {}, live);
    await owner.guard.revokeGrant((await owner.guard.grant({ scope: 'op:tool' })).id);
    await owner.guard.grant({ scope: 'tool:at_confirm' });
    clock.time += 300_000;
    await waits('at_confirm');
    expect(ran).toHaveLength(2);
    expect((await owner.guard.grants()).items.map(({ status }) => status)).toEqual([
      'expired',
      'revoked',
      'used',
      'expired',
    ]);
    const types = (await owner.ledger.list({ limit: 1000 })).items
      .map(({ type }) => type)
      .filter((type) => type.startsWith('grant.'));
    expect(types.reverse().join(' ').replaceAll('grant.', '')).toBe(
      'created created used used created revoked created expired expired',
    );
    expect(bytesUnder(home).includes(password('grant'))).toBe(false);
  });

  it('lets exactly one of twenty racing processes use a one-use grant', async () => {
    const { owner, home, database } = await setUp({ on, clock: Date });
    await owner.guard.grant({ scope: 'op:shell' });
    const script = `const docket = await (await import(${JSON.stringify(LIBRARY)})).openDocket(${JSON.stringify({ home, database })});
      const { guard } = docket.as({ profile: 'ana', role: 'agent' });
      console.log(await guard.authorize({ kind: 'shell', command: 'frobnicate' }).then(({ basis }) => basis, ({ code }) => code));
      await docket.close();`;
    const results = await Promise.all(
      Array.from({ length: 20 }, () => runNode(['--liftoff-only', '--input-type=module', '-e', script])),
    );
    expect(results.map(({ stdout }) => stdout.trim()).sort()).toEqual([
      ...Array(19).fill('approval_required'),
      'grant',
    ]);
  });

  it('records a refusal, a retry and a hasty confirmation as patterns, without blocking anything', async () => {
    const { owner, after, kinds, clock, ran, reopen } = await guarded({ on });
    const note = 'a rather long note on what is to be done';
    const denied = await refusal(owner.tools.call('at_confirm', { note }, { confirm: after(2, false) }));
    expect(denied).toMatchObject({ code: 'forbidden', hint: expect.stringContaining('grants add tool:at_confirm') });
    await (await reopen()).owner.tools.call('at_confirm', { note: `${note}!` }, { confirm: after(0.9) });
    expect(await kinds()).toEqual(['refusal', 'retry_after_refusal', 'hasty_confirmation']);
    expect((await owner.guard.patterns({ kind: 'refusal' })).items).toMatchObject([
      {
        profile: 'ana',
        runId: denied.details.runId,
        action: expect.stringContaining(note),
        details: { approvalId: denied.details.approvalId },
      },
    ]);
    await owner.tools.call('at_confirm', { note: 'something else' }, { confirm: after(1) });
    clock.time += 120_000;
    await owner.tools.call('at_confirm', { note }, { confirm: after(1) });
    expect([(await kinds()).length, ran.length]).toEqual([3, 3]);
  });
});

describe('levels', () => {
  it('are raised by rules and by external content, and never lowered by a rule', async () => {
    const { owner, agent } = await guarded({ config: { guard: { allowCommands: ['make check'] } } });
    const rules = [
      { op: 'file.write', level: 'verify' },
      { tag: 'network', level: 'block' },
      { op: 'shell', level: 'allow' },
    ];
    const project = folderWith({ 'docket.yaml': JSON.stringify({ guard: { rules }, forbidden: ['vault/'] }) });
    const levelOf = async (action, options = { project }, client = owner) =>
      (await client.guard.assess(typeof action === 'string' ? { kind: 'shell', command: action } : action, options))
        .level;
    const write = { kind: 'file', operation: 'write', path: 'a.txt' };
    expect(
      await Promise.all(
        [write, 'curl https://example.invalid', 'frobnicate', 'make check', 'ls', 'cat vault/a'].map((action) =>
          levelOf(action),
        ),
      ),
    ).toEqual(['verify', 'block', 'confirm', 'log', 'allow', 'confirm_sensitive']);
    expect(await levelOf(write, {}, agent)).toBe('log');
    await agent.context.build({ summary: 'Read', inputs: [{ title: 'Page', text: 'Fetched', external: true }] });
    expect([await levelOf(write, {}, agent), await levelOf('ls', {}, agent)]).toEqual(['confirm', 'allow']);
    const loosening = folderWith({ 'docket.yaml': 'guard: { allowCommands: [frobnicate] }' });
    await expect(levelOf('frobnicate', { project: loosening })).rejects.toMatchObject(
      failure('invalid_input', 'allowCommands'),
    );
  });

  it('need no confirmation when enforcement is off, except that block still blocks', async () => {
    const { agent } = await guarded({ config: { guard: { enforce: false } } });
    expect((await agent.tools.call('at_verify')).decision).toMatchObject({ basis: 'unenforced' });
    await expect(agent.tools.call('at_block')).rejects.toMatchObject({ code: 'blocked' });
  });

  it('require the right passphrase for verify, within three tries', async () => {
    const { owner, clock, ran } = await guarded();
    const { approvalId } = (await refusal(owner.tools.call('at_verify'))).details;
    clock.time += 20_000;
    await expect(owner.guard.approve(approvalId, { passphrase: password() })).rejects.toMatchObject(
      failure('forbidden', 'none is set'),
    );
    await owner.guard.setPassphrase(password());
    await expect(owner.guard.setPassphrase(password('new'), { current: password('wrong') })).rejects.toMatchObject({
      code: 'forbidden',
    });
    for (const _ of [1, 2, 3])
      await expect(owner.guard.approve(approvalId, { passphrase: password('wrong') })).rejects.toMatchObject({
        code: 'forbidden',
      });
    await expect(owner.guard.approve(approvalId, { passphrase: password() })).rejects.toMatchObject(
      failure('conflict', 'denied'),
    );
    expect(ran).toEqual([]);
  });
});

it('waits with exit code 4 without a terminal, and is approved and resumed by later commands', async () => {
  const project = folderWith({ 'old.txt': 'Old' });
  const docket = cliIn(project);
  const remove = ['tools', 'call', 'run_command', '--arg', 'command=rm old.txt'];
  expect(await docket(remove)).toMatchObject({ code: 4, stderr: expect.stringContaining('docket resume') });
  const pending = async () => (await docket.json(['approvals'])).items[0].id;
  await docket(['approvals', 'deny', await pending()]);
  await docket(remove);
  expect(existsSync(join(project, 'old.txt'))).toBe(true);
  expect(await docket(['approvals', 'approve', await pending()])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('| run: rm old.txt'),
  });
  expect(await docket(['resume', 'last'])).toMatchObject({ code: 0 });
  expect(existsSync(join(project, 'old.txt'))).toBe(false);
  expect((await docket(['patterns'])).stdout).toMatch(/retry_after_refusal[\s\S]*refusal .*rm old.txt/);
  expect((await docket.json(['history'])).items.map(({ status }) => status)).toEqual(['done', 'resumed', 'refused']);
  expect((await docket(['history', 'show', 'last'])).stdout).toMatch(/allowed +confirm +by approval +rm old.txt/);
  expect(await docket.json(['guard', 'assess', 'docket approvals approve 1234'])).toMatchObject({ level: 'block' });
  const assessed = ['ls', 'rm old.txt', 'docket project adopt /a'].map((command) =>
    docket(['guard', 'assess', '--exit-code', command]),
  );
  expect((await Promise.all(assessed)).map(({ code }) => code)).toEqual([0, 4, 3]);
});
