import { expect, test } from 'vitest';
import { indexProgress } from './progress.ts';

function written(isTTY, times) {
  const lines = [];
  let now = 0;
  const report = indexProgress({ isTTY, write: (text) => lines.push(text) }, () => now);
  for (const [at, time] of times.entries()) {
    now = time;
    report({ project: '/p', done: at + 1, total: times.length });
  }
  return lines;
}

test('a refresh within a second shows nothing', () => {
  expect(written(true, [100, 900, 950])).toEqual([]);
});

test('a longer one shows a line that a terminal clears again, and a log keeps', () => {
  expect(written(true, [100, 1100, 1150, 1300])).toEqual(['\r\u001b[KIndexing: 2 of 4 files', '\r\u001b[K']);
  expect(written(false, [100, 1100, 2000, 2100])).toEqual(['Indexing: 2 of 4 files\n']);
});
