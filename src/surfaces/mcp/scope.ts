import * as z from 'zod';
import { DocketError, pathInWorkTree } from '../../base/index.ts';

export const worktreeArgument = z
  .string()
  .optional()
  .describe('The absolute path of the git worktree that you work in, if it is not the main one');

export const pathsArgument = z
  .array(z.string().min(1))
  .optional()
  .describe('Looks only in these folders, files or globs. A ! in front leaves one out');

export const pathArgument = z.string().min(1).describe("The file's path in the project");

export const symbolArgument = z.string().min(1).describe('name, Class.method, path:name or path:LINE');

/** Returns the folder that a call applies to: the server's project, or one of its git worktrees. */
export function folderOf(project: string | undefined, worktree: string | undefined): string {
  if (project === undefined) throw new DocketError('invalid_input', 'This server has no project');
  return worktree ? pathInWorkTree(project, worktree) : project;
}
