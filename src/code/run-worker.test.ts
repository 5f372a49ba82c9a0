import { availableParallelism } from 'node:os';
import { expect, test } from 'vitest';
import { decodeSyntax } from './outline/syntax-record.ts';
import { runWorker } from './run-worker.ts';

// Callers do the work themselves if the thread fails, so no other test would notice a bundle that cannot start.
test.skipIf(availableParallelism() < 2)('the built worker runs several jobs on one thread', async () => {
  const countDeclarations = async (text: string) => {
    const counts: unknown[] = [];
    const job = { files: [{ path: 'a.py', text }], taken: new Int32Array(new SharedArrayBuffer(4)) };
    await runWorker('parse', job, ({ record }) => counts.push(decodeSyntax(Buffer.from(record))?.declarations.length));
    return counts;
  };
  const texts = ['def one(): pass\n', 'def one(): pass\ndef two(): pass\n'];
  expect(await Promise.all(texts.map(countDeclarations))).toEqual([[1], [2]]);
});
