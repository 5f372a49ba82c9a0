import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { termHasher } from '../../src/base/index.ts';
import { findTarget } from '../../src/code/named/target.ts';
import { withCodeIndex } from '../../src/code/search/code-index.ts';
import { FileCache, Workspace } from '../../src/code/workspace.ts';
import { redact } from '../../src/index.ts';
import { folderWith, scratch } from './scratch.ts';

/**
 * Creates a project, and a function that opens it as a new process would: with the stored index and no cache in memory.
 */
export function projectWith(files) {
  const [root, cache] = [folderWith(files), scratch()];
  const indexKey = Buffer.alloc(32);
  const hashTerm = termHasher(indexKey);
  const maxFileBytes = 1_000_000;
  const open = (work) => {
    const found = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = found.map(({ parentPath, name }) => relative(root, join(parentPath, name))).sort();
    const listing = { files: paths.map((path) => ({ path, stamp: '' })), entries: [] };
    const settings = { root, maxFileBytes, indexKey, hashTerm, hashPath: (path) => hashTerm(`/${path}`) };
    const parts = {
      request: { redact },
      project: { root },
      rules: { blockingCause() {} },
      listing,
      cache: new FileCache(),
      maxFileBytes,
    };
    return withCodeIndex(join(cache, 'index.db'), settings, async ({ refresh, records }) =>
      work(new Workspace({ ...parts, index: await refresh(listing), records })),
    );
  };
  return { root, cache, open };
}

/** Lists each reference as `path:line`, followed by a question mark if it is not certain. */
export async function referencesIn(workspace, target) {
  const { references } = await workspace.graph.referencesTo(await findTarget(workspace, target));
  return references.map(({ file, line, certain }) => `${file.path}:${line}${certain ? '' : '?'}`);
}

/**
 * Lists the lines that a fixture marks, in the format of `referencesIn`. A comment that ends in `yes` marks a certain
 * reference, and one that ends in `maybe` marks a match by name only. No other line may be a reference.
 */
export const markedIn = (files) =>
  Object.keys(files)
    .sort()
    .flatMap((path) =>
      files[path].split('\n').flatMap((text, at) => {
        const mark = /(?:\/\/|#|--) (yes|maybe)(?: -->)?$/.exec(text)?.[1];
        return mark ? `${path}:${at + 1}${mark === 'yes' ? '' : '?'}` : [];
      }),
    );
