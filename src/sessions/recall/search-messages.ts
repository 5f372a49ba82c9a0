import type { Caller } from '../../base/index.ts';
import { DAMAGED, marksDamage, type View } from '../../ledger/index.ts';
import { excerptOf } from '../../search/index.ts';
import { recallScopes, sessionScope, spokenMessages, toolResults } from '../message-store.ts';
import type { Message } from '../model.ts';
import { mayRead, policyOfSession, sessionRow } from '../session-store.ts';
import { DAMAGED_SCOPE, unrecalledMessages } from '../unrecalled.ts';
import { gatherMessages } from './gather.ts';

interface MessageQuery {
  query: string;
  sessionId?: string | undefined;
  project?: string | null | undefined;
  tools: boolean;
  limit: number;
}

/**
 * Checks whether a search also covers messages that packets never recall. An agent's search, and a search within a
 * project, do not.
 */
export const searchesUnrecalled = ({ role }: Caller, { project }: Pick<MessageQuery, 'project'>): boolean =>
  role !== 'agent' && project === undefined;

export async function searchMessages(
  view: View,
  caller: Caller,
  { query, sessionId, project, tools, limit }: MessageQuery,
) {
  const inProject = project === undefined ? undefined : recallScopes(view, project);
  const onlyIn = sessionId === undefined ? undefined : (await sessionRow(view, sessionId)).id;
  const scopes = onlyIn === undefined ? inProject : [sessionScope(onlyIn)];
  const collections = [spokenMessages(view), ...(tools ? [toolResults(view)] : [])];
  if (searchesUnrecalled(caller, { project })) collections.push(unrecalledMessages(view));
  const found = await gatherMessages(view, collections, view.profileServices.redact(query).text, {
    scopes,
    limit: limit * 4,
    turns: 0,
  });
  const best = found[0]?.hits[0]?.score ?? 1;
  if (marksDamage(view) && searchesUnrecalled(caller, { project })) {
    // A message whose words were never indexed might match any query, so it is listed after the real matches.
    const reach = { scopes: [DAMAGED_SCOPE], limit, turns: 0 };
    for (const { row, message } of await gatherMessages(view, [unrecalledMessages(view)], DAMAGED, reach))
      if (message.sessionId === (onlyIn ?? message.sessionId) && !found.some((match) => match.row.id === row.id))
        found.push({ row, message, hits: [], caveat: undefined });
  }

  const matches: (Message & { score: number; excerpt: string; caveat: string | null })[] = [];
  for (const { message, hits, caveat } of found) {
    if (matches.length === limit) break;
    if (caller.role === 'agent' && message.localOnly) continue;
    const session = inProject && (await sessionRow(view, message.sessionId));
    if (session && !(await mayRead(view, caller, session))) continue;
    const redact = session && (await policyOfSession(view, session)).redact;
    const mask = (text: string) => redact?.(text).text ?? text;
    matches.push({
      ...message,
      content: mask(message.content),
      caveat: caveat ?? null,
      score: (hits[0]?.score ?? 0) / best,
      excerpt: message.content === DAMAGED ? DAMAGED : mask(excerptOf(message.content, hits.slice(0, 1), redact)),
    });
  }
  return matches;
}
