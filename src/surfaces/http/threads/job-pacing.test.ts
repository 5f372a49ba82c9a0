import { expect, onTestFinished, test } from 'vitest';
import { pauseAfter, watchLoad } from './job-pacing.ts';

test('jobs pause while the main thread is busy, and never for long', async () => {
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const flag = watchLoad(watching.signal);
  const afterWorking = () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    return [10, 300, 60_000].map((workedMs) => pauseAfter(flag, workedMs));
  };
  await expect.poll(afterWorking, { interval: 1, timeout: 20_000 }).toEqual([0, 2700, 5000]);
  await expect.poll(() => pauseAfter(flag, 300), { timeout: 20_000 }).toBe(0);
});

test('jobs also pause while a worker is busy and the main thread is not', async () => {
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const flag = watchLoad(watching.signal, () => [0, performance.now()]);
  await expect.poll(() => pauseAfter(flag, 300), { timeout: 20_000 }).toBe(2700);
});
