import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { BatchedReads } from './batched-reads.ts';

test("a profile's later read never gets an older snapshot, even if the earlier one is slow to start", async () => {
  let [opened, snapshots] = [0, 0];
  let connect = () => {};
  const connected = new Promise((resolve) => {
    connect = resolve;
  });
  const reads = new BatchedReads(async (_, work) => {
    if (opened++ === 0) await connected;
    return work({ snapshot: ++snapshots });
  });
  const read = (profile) => reads.run(profile, async ({ snapshot }) => snapshot);
  const first = [read('ana'), read('ana')];
  await nextTurn();
  const later = read('ana');
  expect(await read('bo')).toBe(1);
  connect();
  expect(await Promise.all([...first, later])).toEqual([2, 2, 3]);
});
