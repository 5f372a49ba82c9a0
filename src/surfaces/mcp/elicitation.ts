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

/** The longest commit description to show in a dialog. A longer one would be approved without being read. */
const MAX_QUESTION_LENGTH = 4000;

/**
 * Builds a request that asks the user to approve a quarantined commit. Returns undefined if the commit needs no review
 * or the client cannot show it.
 */
export function approvalRequest(server: McpServer, commit: Commit, { mcpReq }: ServerContext) {
  const capabilities = Object(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
  const modes = capabilities?.elicitation;
  // A client that declares no mode supports forms. A client that declares only the `url` mode does not.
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

/**
 * Promotes or rejects a commit according to the user's answer, which comes from the client and never from the model. If
 * the dialog was dismissed, the commit keeps waiting.
 */
export async function applyUserAnswer(
  { memory }: DocketClient,
  { mcpReq: { inputResponses } }: ServerContext,
): Promise<Commit | undefined> {
  const [id] = Object.keys(inputResponses ?? {});
  if (id === undefined) return undefined;
  const answer = inputResponse(inputResponses, id);
  if (answer.kind !== 'elicit' || answer.action !== 'accept') return memory.show(id);
  return answer.content?.approve === true ? memory.promote(id) : memory.reject(id);
}
