import { createMcpHandler } from '@modelcontextprotocol/server';
import { projectsOf, registeredProject } from '../../access/index.ts';
import { type Caller, DocketError, openProject } from '../../base/index.ts';
import type { Core } from '../../core.ts';
import type { Telling } from './failures.ts';
import { createMcpServer } from './server.ts';

/** Holds nothing between requests, so any replica can answer. The project is the one in `?project=`, or the profile's only one. */
export async function answerMcp(
  core: Core,
  caller: Caller,
  url: string,
  headers: Headers,
  body: unknown,
  signal: AbortSignal,
  tell: Telling,
): Promise<Response> {
  if (caller.role === 'auditor') throw new DocketError('forbidden', "An auditor's key cannot use MCP");
  const registered = projectsOf(core.config, caller.profile);
  const name = new URL(url).searchParams.get('project') ?? (registered.length === 1 ? registered[0] : undefined);
  const project = name && (await openProject(registeredProject(core.config, caller.profile, name))).root;
  const handler = createMcpHandler(() => createMcpServer({ core, nextCaller: () => caller, project, tell }));
  return handler.fetch(new Request(url, { method: 'POST', headers, signal }), { parsedBody: body });
}
