import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  inputResponse,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Commit, DocketClient } from '../../index.ts';
import { describeCommit } from '../cli/describe-commit.ts';
import { printable } from '../cli/output.ts';

/** Nobody reads more in a dialog, and what is not read must not be approved. */
const MAX_QUESTION_LENGTH = 4000;

/** Gives the question for a commit that waits, if the client can put one to its user. */
export function askUser(server: McpServer, commit: Commit, { mcpReq }: ServerContext) {
  const capabilities = Object(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
  const modes = capabilities?.elicitation;
  // A client that names no mode has forms. One that names only links has none.
  const showsForms = modes && (modes.form || !modes.url);
  const message = printable(['An agent wants to change your memory.', ...describeCommit(commit)].join('\n'));
  if (commit.status !== 'quarantined' || !showsForms || message.length > MAX_QUESTION_LENGTH) return undefined;
  const requestedSchema = {
    type: 'object' as const,
    properties: { approve: { type: 'boolean' as const, title: 'Apply this commit' } },
    required: ['approve'],
  };
  return inputRequired({ inputRequests: { [commit.id]: inputRequired.elicit({ message, requestedSchema }) } });
}

/** The answer comes from the client, never from the model. A dismissed question leaves the commit waiting. */
export async function settleAnswer(
  { memory }: DocketClient,
  { mcpReq: { inputResponses } }: ServerContext,
): Promise<Commit | undefined> {
  const [id] = Object.keys(inputResponses ?? {});
  if (id === undefined) return undefined;
  const answer = inputResponse(inputResponses, id);
  if (answer.kind !== 'elicit' || answer.action !== 'accept') return memory.show(id);
  return answer.content?.approve === true ? memory.promote(id) : memory.reject(id);
}
