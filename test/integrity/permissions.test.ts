// Approvals, grants, passphrases and keys are checked when they are used, and not only by `verify`.
import { expect, test } from 'vitest';
import * as z from 'zod';
import { defineTool } from '../../src/index.ts';
import { password } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { failure } from '../support/memory.ts';
import { clientOf, serving } from '../support/server.ts';
import { insertRow, saveTables } from '../support/tampering.ts';

const ALTERED = failure('storage_error');

describeOnBoth('a permission that was changed in the database', (on) => {
  async function withTool() {
    const ran = [];
    const tool = defineTool({ name: 'ship', description: '', risk: 5, input: z.object({}), run: () => ran.push(1) });
    const world = await setUp({ on, tools: [tool] });
    const ship = () => world.agent.tools.call('ship', {});
    return { ...world, ran, ship, ask: () => ship().catch(({ details }) => details) };
  }

  test('does not run a denied action', async () => {
    const { owner, agent, sql, ran, ask } = await withTool();
    const { approvalId, runId } = await ask();
    await owner.guard.deny(approvalId);
    await sql("update approvals set status = 'approved'");
    await expect(agent.runner.resume(runId)).rejects.toMatchObject(failure('storage_error', 'approvals'));
    expect(ran).toEqual([]);
  });

  test.each([[['approvals']], [['approvals', 'ledger_heads']]])(
    'does not use an approval twice, from a copy of %j',
    async (tables) => {
      const { owner, sql, ran, ask, ship } = await withTool();
      await owner.guard.approve((await ask()).approvalId);
      const restoreTables = await saveTables(sql, ...tables);
      await ship();
      await restoreTables();
      await expect(ship()).rejects.toMatchObject(ALTERED);
      expect(ran).toHaveLength(1);
    },
  );

  test('does not revive a revoked grant', async () => {
    const { owner, sql, ran, ship } = await withTool();
    const { id } = await owner.guard.grant({ scope: 'tool:ship' });
    const restoreTables = await saveTables(sql, 'grants');
    await owner.guard.revokeGrant(id);
    await restoreTables();
    await expect(ship()).rejects.toMatchObject(ALTERED);
    expect(ran).toEqual([]);
  });

  test('does not end a legal hold', async () => {
    const { owner, sql } = await setUp({ on });
    await owner.sessions.create({});
    await owner.holds.place({ reason: 'Case 114' });
    await sql("update ledger_entries set type = 'other' where type = 'hold.placed'");
    await expect(owner.lineage.erase('profile', 'ana')).rejects.toMatchObject(failure('forbidden', 'legal hold'));
    await sql('delete from holds');
    await expect(owner.lineage.erase('profile', 'ana')).rejects.toMatchObject(failure('storage_error', 'holds'));
  });

  test('does not let a deleted passphrase be replaced', async () => {
    const { owner, sql } = await setUp({ on });
    await owner.guard.setPassphrase(password());
    await sql('delete from passphrases');
    await expect(owner.guard.setPassphrase(`${password()} other`)).rejects.toMatchObject(ALTERED);
  });

  test("does not change a key's role or profile, or undo its revocation", async () => {
    const { owner, url, sql } = await serving({ on });
    const { id, key } = await owner.keys.create({ role: 'agent' });
    const ask = async () => (await clientOf(url, key)('GET /v1/memory/items')).status;
    expect(await ask()).toBe(200);
    const restoreTables = await saveTables(sql, 'api_keys');
    const [row] = await sql('select * from api_keys');

    await sql("update api_keys set role = 'owner'");
    expect(await ask()).toBe(503);
    await sql('delete from api_keys');
    await insertRow(sql, 'api_keys', { ...row, profile: 'eve' });
    expect(await ask()).toBe(503);
    await restoreTables();
    expect(await ask()).toBe(200);
    await owner.keys.revoke(id);
    await restoreTables();
    expect(await ask()).toBe(503);
  });
});

describeOnBoth('a server', (on) => {
  test('refuses a cookie after sign-out, but still accepts other cookies of the same key', async () => {
    const { url, keyFor, sql } = await serving({ on });
    const key = await keyFor('owner');
    const signIn = async () => {
      const { headers } = await clientOf(url)('POST /v1/sign-in', { key });
      return clientOf(url, undefined, { origin: url, cookie: headers.get('set-cookie').split(';')[0] });
    };
    const [first, second] = [await signIn(), await signIn()];
    await first('DELETE /v1/sign-in');
    expect([(await first('GET /v1/ledger')).status, (await second('GET /v1/ledger')).status]).toEqual([401, 200]);
    await sql('delete from sign_outs');
    expect((await first('GET /v1/ledger')).status).toBe(401);
  });

  test("keeps the operator's keys when an owner's key erases the profile that records them", async () => {
    const { as, docket } = await serving({ on });
    const inDefault = { profile: 'default' };
    const service = await as('agent', { ...inDefault, prefix: 'app/' }, { 'docket-profile': 'app/bo' });
    const [auditor, owner] = [await as('auditor', inDefault), await as('owner', inDefault)];
    expect((await owner('POST /v1/erasures', { kind: 'profile', id: 'default' })).status).toBe(200);
    const statuses = [service, auditor, owner].map(async (ask) => (await ask('GET /v1/memory/items')).status);
    expect(await Promise.all(statuses)).toEqual([200, 200, 401]);
    expect((await docket.as({ ...inDefault, role: 'owner' }).ledger.verify()).ok).toBe(true);
  });
});
