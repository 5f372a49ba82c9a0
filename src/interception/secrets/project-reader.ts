import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText } from '../../base/index.ts';
import type { ProjectFiles } from '../../code/index.ts';
import type { BarredPaths } from '../policy.ts';
import type { FileReader } from './restorer.ts';

/** Reads the files of a project that a model may see, so that a secret in them can be put back. */
export const projectReaderOf =
  ({ project, locate }: ProjectFiles, barred: BarredPaths, maxBytes: number): FileReader =>
  async (path) => {
    try {
      const absolute = join(project.root, locate(path));
      const found = await stat(absolute);
      return barred(path) || !found.isFile() || found.size > maxBytes
        ? undefined
        : decodeText(await readFile(absolute));
    } catch {
      // A file that is missing, or lies outside the project, proves nothing.
      return undefined;
    }
  };
