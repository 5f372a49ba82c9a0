import { grammarOf } from './languages.ts';
import { readSyntax } from './read-syntax.ts';
import { encodeSyntax } from './syntax-record.ts';

/** A list of files to parse. Two threads share it, each taking one file at a time. */
export interface ParseJob {
  files: { path: string; text: string }[];
  /** The number of files that the threads have taken so far, in shared memory. */
  taken: Int32Array;
}

/** Yields the index of each file that this thread takes, until none is left. */
export function* takeFiles({ files, taken }: ParseJob): Generator<number> {
  for (let at = Atomics.add(taken, 0, 1); at < files.length; at = Atomics.add(taken, 0, 1)) yield at;
}

export async function* parseInWorker(job: ParseJob): AsyncGenerator<{ at: number; record: Uint8Array }> {
  for (const at of takeFiles(job)) {
    const { path = '', text = '' } = job.files[at] ?? {};
    const language = grammarOf(path);
    if (language) yield { at, record: encodeSyntax(text, await readSyntax(text, language)) };
  }
}
