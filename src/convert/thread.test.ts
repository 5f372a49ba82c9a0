import { expect, it } from 'vitest';
import { runJob, runJobSync } from './thread.ts';

const SMALL = { format: 'html', text: '<h1>Hello</h1>' } as const;
const LARGE = { format: 'html', text: '<p>A <b>long</b> page</p>'.repeat(400_000) } as const;

it('gives up on a file that takes too long, and converts the next one', async () => {
  const limits = { seconds: 0.05, heapMb: 2048 };
  const refusal = { problem: 'too_large', detail: 'it could not be converted within 0.05 seconds' };
  expect(await runJob(LARGE, limits)).toEqual(refusal);
  expect(runJobSync(LARGE, limits)).toEqual(refusal);
  expect(await runJob(SMALL)).toEqual({ pages: ['# Hello'], notes: [] });
});

it('gives up on a file that takes too much memory, and converts the next one', async () => {
  const limits = { seconds: 120, heapMb: 48 };
  expect(await runJob(LARGE, limits)).toEqual({
    problem: 'too_large',
    detail: 'it could not be converted within 48 MiB of memory',
  });
  expect(await runJob(SMALL, limits)).toEqual({ pages: ['# Hello'], notes: [] });
});
