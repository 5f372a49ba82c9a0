import { sum } from '../base/index.ts';
import { takeFiles } from './outline/parse-job.ts';
import { runWorker } from './run-worker.ts';
import type { SourceFile } from './source-file.ts';

/** With less text than this, starting a second parser costs more time than it saves. */
export const MIN_CHARACTERS_FOR_WORKER = 250_000;

/** Parses files on two cores, if there is enough text to parse. Any file left unparsed is parsed on first use. */
export async function parseAhead(files: readonly SourceFile[]): Promise<void> {
  // The largest go first, so that neither thread is left with a long file at the end.
  const waiting = files.filter((file) => file.needsParser()).sort((a, b) => b.text.length - a.text.length);
  if (waiting.length < 2 || sum(waiting, ({ text }) => text.length) < MIN_CHARACTERS_FOR_WORKER) return;
  const job = {
    files: waiting.map(({ path, text }) => ({ path, text })),
    taken: new Int32Array(new SharedArrayBuffer(4)),
  };
  const helping = runWorker('parse', job, ({ at, record }) => waiting[at]?.adoptParse(Buffer.from(record)));
  try {
    for (const at of takeFiles(job)) await waiting[at]?.parsed();
  } finally {
    // Marking every file as taken stops the worker if the loop above failed.
    Atomics.store(job.taken, 0, waiting.length);
    await helping;
  }
}
