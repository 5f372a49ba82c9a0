import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { found, note, setBlock } from '../support/memory.ts';

const BLOCKS = ['mission', 'workspace_state'];
const KEYS = ['home', 'job', 'pet'];

/**
 * A reference model of memory: a map from a block or a key to a text. Every text is unique, so it identifies its
 * version.
 */
class Model {
  state = {};
  applied = [];
  waiting = [];

  apply(id, after) {
    const before = Object.fromEntries(Object.keys(after).map((slot) => [slot, this.state[slot]]));
    this.state = { ...this.state, ...after };
    this.applied.push({ id, before, after, state: this.state });
  }

  matches = (expected) => Object.entries(expected).every(([slot, text]) => this.state[slot] === text);
}

const present = (state) => Object.fromEntries(Object.entries(state).filter(([, text]) => text));

async function stateOf({ memory }, asOf) {
  const blocks = (await memory.blocks({ asOf })).map(({ name, content }) => [name, content]);
  const items = (await memory.items({ asOf })).items.map(({ key, content }) => [key, content]);
  expect(new Set(items.map(([key]) => key)).size).toBe(items.length);
  return present(Object.fromEntries([...blocks, ...items]));
}

const step = fc.record({
  kind: fc.constantFrom('own', 'own', 'propose', 'propose', 'promote', 'reject', 'rollback', 'rollback', 'restore'),
  slots: fc.subarray([...BLOCKS, ...KEYS], { minLength: 1, maxLength: 2 }),
  deletes: fc.boolean(),
  back: fc.nat(3),
});

async function write(client, model, { slots, deletes }, text) {
  const { items } = await client.memory.items();
  const after = {};
  const edits = slots.map((slot) => {
    const item = deletes && items.find(({ key }) => key === slot)?.id;
    after[slot] = item ? undefined : `${slot} fact ${text}`;
    if (item) return { op: 'delete', item };
    return BLOCKS.includes(slot) ? setBlock(slot, after[slot], { confidence: 1 }) : note(after[slot], { key: slot });
  });
  const { id, status } = await client.memory.commit({ edits });
  if (status === 'committed') model.apply(id, after);
  else model.waiting.push({ id, after, before: Object.fromEntries(slots.map((slot) => [slot, model.state[slot]])) });
  return status;
}

async function applyAction({ owner, agent }, model, action, number, seen) {
  const { kind, back } = action;
  if (kind === 'own') return expect(await write(owner, model, action, number)).toBe('committed');
  if (kind === 'propose') return expect(await write(agent, model, action, number)).toBe('quarantined');
  const list = kind === 'promote' || kind === 'reject' ? model.waiting : model.applied;
  const chosen = list.at(-1 - (back % list.length));
  if (!chosen) return;
  const call = kind === 'restore' ? owner.memory.restore({ to: chosen.id }) : owner.memory[kind](chosen.id);
  const { id, status = 'conflict' } = await call.catch((error) =>
    error.code === 'conflict' ? {} : Promise.reject(error),
  );
  seen.add(`${kind} ${status}`);

  const expected = { promote: chosen.before, rollback: chosen.after }[kind] ?? {};
  expect(status !== 'conflict').toBe(model.matches(expected));
  if (status === 'conflict' || status === 'unchanged') return;
  if (list === model.waiting) list.splice(list.indexOf(chosen), 1);
  if (kind === 'promote') model.apply(id, chosen.after);
  if (kind === 'rollback') model.apply(id, chosen.before);
  if (kind === 'restore') {
    const differing = Object.keys(model.state).filter((slot) => model.state[slot] !== chosen.state[slot]);
    model.apply(id, Object.fromEntries(differing.map((slot) => [slot, chosen.state[slot]])));
  }
}

describeOnBoth('random commits, promotions and rollbacks', (on) => {
  test('match a simple reference model', async () => {
    const { docket } = await setUp({ on });
    const seen = new Set();
    let run = 0;
    const property = fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 30 }), async (actions) => {
      const profile = `run-${run++}`;
      const [owner, agent] = ['owner', 'agent'].map((role) => docket.as({ profile, role }));
      const model = new Model();
      for (const [number, action] of actions.entries()) {
        await applyAction({ owner, agent }, model, action, number, seen);
        expect(await stateOf(owner)).toEqual(present(model.state));
      }
      for (const { id, state } of model.applied) expect(await stateOf(owner, id)).toEqual(present(state));
      expect((await found(owner, 'fact')).sort()).toEqual(KEYS.flatMap((key) => model.state[key] ?? []));
      expect(await owner.jobs.run('audit')).toMatchObject({ status: 'ran', problems: [] });
    });
    await fc.assert(property, { seed: 3, numRuns: Number(process.env.DOCKET_TEST_RUNS ?? 15), endOnFailure: true });
    for (const kind of ['promote', 'rollback'])
      expect([...seen]).toEqual(expect.arrayContaining([`${kind} committed`, `${kind} conflict`]));
  });
});
