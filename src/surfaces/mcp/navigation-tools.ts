import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { DocketClient } from '../../docket.ts';
import type { ErrorHandling } from './error-handling.ts';
import { READ_ONLY, text } from './results.ts';
import { folderOf, pathArgument, pathsArgument, symbolArgument, worktreeArgument } from './scope.ts';

const pageArguments = (defaultLimit: number) => ({
  limit: z.int().min(1).max(1000).default(defaultLimit).describe('The maximum number of results'),
  cursor: z.string().optional().describe('The cursor from the previous page'),
  worktree: worktreeArgument,
});

/** Adds the tools that answer with one line for each result. */
export function addNavigationTools(
  server: McpServer,
  handling: ErrorHandling,
  { code }: DocketClient,
  project: string | undefined,
): void {
  const answer = (
    worktree: string | undefined,
    ask: (scope: { project: string; privacy: 'remote_allowed' }) => Promise<{ text: string }>,
  ) =>
    handling.tool(async () =>
      text((await ask({ project: folderOf(project, worktree), privacy: 'remote_allowed' })).text),
    );

  server.registerTool(
    'search_code',
    {
      description:
        "Searches the code for a name or a few words. Gives one line for each hit: path, lines, symbol and the best line. A name's definition comes first.",
      inputSchema: z.object({
        query: z.string().describe('A name such as parseCookie or Client.send, or words. Not a regular expression'),
        paths: pathsArgument,
        ...pageArguments(20),
      }),
      annotations: READ_ONLY,
    },
    ({ worktree, paths, ...input }) => answer(worktree, (scope) => code.search({ ...input, ...scope, include: paths })),
  );
  server.registerTool(
    'outline_file',
    {
      description: "Lists a file's symbols with their lines and signatures. Use it before you read a long file.",
      inputSchema: z.object({ path: pathArgument, ...pageArguments(200) }),
      annotations: READ_ONLY,
    },
    ({ worktree, ...input }) => answer(worktree, (scope) => code.outline({ ...input, ...scope })),
  );
  server.registerTool(
    'find_references',
    {
      description:
        'Lists every line that refers to a symbol, with the total. The certain ones come first, then those that only share its name.',
      inputSchema: z.object({ symbol: symbolArgument, paths: pathsArgument, ...pageArguments(50) }),
      annotations: READ_ONLY,
    },
    ({ worktree, paths, ...input }) =>
      answer(worktree, (scope) => code.references({ ...input, ...scope, include: paths })),
  );
}
