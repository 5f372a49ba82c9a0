import type { McpServer, ServerContext } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { DocketError, type RunOperation } from '../../base/index.ts';
import { buildInParts, type PacketReader, SentLines } from '../../code/index.ts';
import { oneLine } from '../../context/index.ts';
import type { Core } from '../../core.ts';
import type { TaskInput } from '../../index.ts';
import type { ErrorHandling } from './error-handling.ts';
import { READ_ONLY, text, withFooter } from './results.ts';
import { folderOf, pathArgument, pathsArgument, symbolArgument, worktreeArgument } from './scope.ts';

interface Arguments extends TaskInput {
  paths?: string[] | undefined;
  worktree?: string | undefined;
  resend?: boolean | undefined;
}

const ADVICE: PacketReader['advice'] = {
  resend: 'You were sent these lines earlier, and they have not changed. To get them again, pass resend: true.',
  rest: (next, tokens) =>
    next
      ? `These lines did not fit. Go on with read_code ${oneLine(JSON.stringify(next))}, or pass maxTokens: ${tokens}.`
      : `These did not fit. Pass maxTokens: ${tokens} to get everything.`,
};

const commonArguments = (defaultBudget: string) => ({
  worktree: worktreeArgument,
  maxTokens: z.int().positive().optional().describe(`The budget; ${defaultBudget} by default`),
  resend: z.boolean().optional().describe('Also gives the lines that you were sent before'),
});

/** Adds the tools that return lines of code. They share one record of the lines already sent on this connection. */
export function addPacketTools(
  server: McpServer,
  handling: ErrorHandling,
  run: RunOperation<Core>,
  project: string | undefined,
): void {
  const sent = new SentLines();
  const build = async ({ worktree, paths, resend = false, ...task }: Arguments, { mcpReq }: ServerContext) => {
    const folder = worktree === undefined ? project : folderOf(project, worktree);
    const whole = { ...task, include: paths, project: folder, privacy: 'remote_allowed' } as const;
    return text(withFooter(await buildInParts(run, whole, { sent, resend, signal: mcpReq.signal, advice: ADVICE })));
  };

  server.registerTool(
    'build_context',
    {
      description:
        'Finds the code and memory that a task needs, ranked, within a token budget. Use it before searching or reading files. Give a task, files, a diff, or several of them.',
      inputSchema: z.object({
        task: z.string().optional().describe('What you want to do or know, with any identifiers and error messages'),
        files: z
          .array(z.string())
          .optional()
          .describe('Files, folders or globs to put in whole, or lines such as src/a.ts:40-70'),
        diff: z
          .string()
          .optional()
          .describe('A git revision, such as HEAD or main: puts in the changes since then, with the code around them'),
        map: z
          .boolean()
          .optional()
          .describe('Gives an overview of the project: its README, entry points and central signatures'),
        fill: z.boolean().optional().describe('Uses the whole budget. By default weak matches are left out'),
        paths: pathsArgument,
        ...commonArguments('8,000'),
      }),
      annotations: READ_ONLY,
    },
    ({ task, ...rest }, request) => handling.tool(() => build({ ...rest, summary: task }, request)),
  );
  server.registerTool(
    'find_symbol',
    {
      description:
        'Gives the definition of a function, method or class, with as many of its callers and callees as fit. For every use, call find_references.',
      inputSchema: z.object({ symbol: symbolArgument, paths: pathsArgument, ...commonArguments('4,000') }),
      annotations: READ_ONLY,
    },
    ({ symbol, maxTokens = 4000, ...rest }, request) =>
      handling.tool(() => build({ ...rest, target: symbol, maxTokens, memory: false }, request)),
  );
  server.registerTool(
    'read_code',
    {
      description: 'Gives some lines of a file, or all of it. Take the numbers from search_code or outline_file.',
      // The schema is strict, because ignoring a misspelled startLine would send the whole file.
      inputSchema: z.strictObject({
        path: pathArgument,
        startLine: z.int().positive().optional().describe('Counts from 1'),
        endLine: z.int().positive().optional().describe('The last line to give; by default the last of the file'),
        ...commonArguments('8,000'),
      }),
      annotations: READ_ONLY,
    },
    ({ path, startLine, endLine, ...rest }, request) =>
      handling.tool(async () =>
        build({ ...rest, files: [withRange(path, startLine, endLine)], memory: false, recall: false }, request),
      ),
  );
}

function withRange(path: string, startLine: number | undefined, endLine: number | undefined): string {
  if (startLine !== undefined && endLine !== undefined && endLine < startLine) {
    throw new DocketError('invalid_input', `endLine ${endLine} is before startLine ${startLine}`);
  }
  return (startLine ?? endLine) === undefined ? path : `${path}:${startLine ?? 1}-${endLine ?? ''}`;
}
