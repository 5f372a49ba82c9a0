import { McpServer } from '@modelcontextprotocol/server';
import manifest from '../../../package.json' with { type: 'json' };
import type { Caller } from '../../base/index.ts';
import type { Core } from '../../core.ts';
import { clientOver, type DocketClient } from '../../docket.ts';
import { addDocumentTools } from './document-tools.ts';
import { type ErrorDescriber, errorHandling } from './error-handling.ts';
import { addMemoryTools } from './memory-tools.ts';
import { addNavigationTools } from './navigation-tools.ts';
import { addPacketTools } from './packet-tools.ts';
import { addResources } from './resources.ts';
import { addSessionTools } from './session-tools.ts';

export interface McpServerOptions {
  core: Core;
  nextCaller: () => Caller;
  /** The project's folder, with symbolic links resolved. Without a project, the tools return no code. */
  project: string | undefined;
  /**
   * The owner's client. It is set only if the client's user is the owner, and config allows approving commits over MCP.
   */
  owner?: DocketClient | undefined;
  /** Limits what the client sees of an error. By default it sees the whole message. */
  describeError?: ErrorDescriber;
}

const INSTRUCTIONS = `Docket ranks this project's code for a task, and keeps the owner's long-term memory.
- Call build_context FIRST for any bug, feature, review or question whose files you do not know yet, before grep, glob or reading files. One call gives the relevant functions with their line numbers, and the owner's rules and notes, with secrets masked.
- Then move in small steps, which cost a few hundred tokens each: search_code gives one line for each hit, outline_file a file's symbols with their lines, and read_code just the lines that you need.
- Call find_references before you change or rename a symbol. It lists every use. Call find_symbol for a definition with the code of its callers and callees.
- Lines that you were sent and that have not changed are named and not repeated. Pass resend: true if you no longer have them.
- Use grep only for an exact string or a regular expression.
- Call search_memory before you assume a convention or ask the user something they may have said already.
- Call search_documents for a question about the owner's manuals, policies and other documents.
- When you learn a lasting fact, decision or preference, call propose_commit. Do not store what the code itself says.
[REDACTED:…] stands for a secret. Never write one into a file.`;

/**
 * Change notifications are turned off. By default the SDK advertises them, and clients would keep a stream open for
 * them.
 */
const CAPABILITIES = { tools: { listChanged: false }, resources: { listChanged: false } };

/** Creates the server for one connection. It remembers the lines that it sent, so two clients must never share one. */
export function createMcpServer(options: McpServerOptions): McpServer {
  // Calls always count as a remote agent's, whatever the key's role, because they come from a model that may run
  // anywhere.
  const nextCaller = (): Caller => ({ ...options.nextCaller(), role: 'agent', remote: true, key: undefined });
  const client = clientOver(options.core, nextCaller);
  const server = new McpServer(
    { name: 'docket', version: manifest.version },
    { instructions: INSTRUCTIONS, capabilities: CAPABILITIES },
  );
  const handling = errorHandling(options.describeError);
  addPacketTools(server, handling, options.core.runAs(nextCaller), options.project);
  addNavigationTools(server, handling, client, options.project);
  if (options.core.config.features.memory) addMemoryTools(server, handling, client, options);
  addSessionTools(server, handling, client, options.core.runAs(nextCaller), options.project);
  addDocumentTools(server, handling, client);
  addResources(server, handling, client, options.core.config.features.memory);
  return server;
}
