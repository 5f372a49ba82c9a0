import { createMcpHandler } from '@modelcontextprotocol/server';
import { projectsOf, registeredProject } from '../../access/index.ts';
import { type Caller, DocketError, openProject } from '../../base/index.ts';
import type { Core } from '../../core.ts';
import type { ErrorDescriber } from './error-handling.ts';
import { createMcpServer } from './server.ts';

/**
 * Handles one MCP request over HTTP. It keeps no state, so any replica can handle any request. The project is the one
 * named by `?project=`, or else the profile's only project.
 */
export async function answerMcp(
  core: Core,
  caller: Caller,
  url: string,
  headers: Headers,
  body: unknown,
  signal: AbortSignal,
  describeError: ErrorDescriber,
): Promise<Response> {
  if (caller.role === 'auditor') throw new DocketError('forbidden', "An auditor's key cannot use MCP");
  const registered = projectsOf(core.config, caller.profile);
  const name = new URL(url).searchParams.get('project') ?? (registered.length === 1 ? registered[0] : undefined);
  const project = name && (await openProject(registeredProject(core.config, caller.profile, name))).root;
  const handler = createMcpHandler(() => createMcpServer({ core, nextCaller: () => caller, project, describeError }));
  return handler.fetch(new Request(url, { method: 'POST', headers, signal }), { parsedBody: body });
}
