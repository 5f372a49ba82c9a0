import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText } from '../../base/index.ts';
import type { ProjectFiles } from '../../code/index.ts';
import type { PathRestrictions } from '../policy.ts';
import type { FileReader } from './restorer.ts';

/** Returns a reader for the project files that a model may see, so that a secret in them can be restored. */
export const projectReaderOf =
  ({ project, locate }: ProjectFiles, restrictionOf: PathRestrictions, maxBytes: number): FileReader =>
  async (path) => {
    try {
      const absolute = join(project.root, locate(path));
      const found = await stat(absolute);
      return restrictionOf(path) || !found.isFile() || found.size > maxBytes
        ? undefined
        : decodeText(await readFile(absolute));
    } catch {
      // A file that is missing or outside the project cannot show where a secret came from.
      return undefined;
    }
  };
