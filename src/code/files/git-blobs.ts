import { groupBy } from '../../base/index.ts';
import { git } from './git.ts';

/** A file's content in git's object store. */
export interface GitBlob {
  id: string;
  /** The absolute path of a folder in the repository that holds the object. */
  folder: string;
}

/** Reads blobs by id. The result has no entry for a blob that its repository lacks, as a partial clone may. */
export async function readBlobs(blobs: readonly GitBlob[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  const read = async (folder: string, batch: readonly GitBlob[]): Promise<void> => {
    const output = await git(folder, ['cat-file', '--batch'], batch.map(({ id }) => `${id}\n`).join(''));
    for (let at = 0; at < output.length; ) {
      const start = output.indexOf('\n', at) + 1;
      const [id = '', type, size] = output.toString('latin1', at, start - 1).split(' ');
      if (type === 'blob') contents.set(id, output.subarray(start, start + Number(size)));
      at = type === 'blob' ? start + Number(size) + 1 : start;
    }
  };
  for (const [folder, batch] of groupBy(blobs, (blob) => blob.folder)) {
    await read(folder, batch).catch(async () => {
      // Git aborts the whole batch at the first blob that it would have to fetch, so retry them one by one.
      for (const blob of batch) await read(folder, [blob]).catch(() => {});
    });
  }
  return contents;
}
