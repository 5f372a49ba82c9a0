import { expect, onTestFinished, test } from 'vitest';
import { pauseAfter, watchLoad } from './job-pacing.ts';

test('jobs pause while the main thread is busy, and never for long', async () => {
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const flag = watchLoad(watching.signal);
  const afterWorking = () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    return [pauseAfter(flag, 10), pauseAfter(flag, 60_000)];
  };
  await expect.poll(afterWorking, { interval: 1, timeout: 20_000 }).toEqual([90, 5000]);
  await expect.poll(() => pauseAfter(flag, 10), { timeout: 20_000 }).toBe(0);
});

test('jobs also pause while a worker is busy and the main thread is not', async () => {
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const flag = watchLoad(watching.signal, () => [0, performance.now()]);
  await expect.poll(() => pauseAfter(flag, 10), { timeout: 20_000 }).toBe(90);
});
