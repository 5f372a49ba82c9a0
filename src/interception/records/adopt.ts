import { type Caller, DocketError, formatNumber, newId, plural, sum } from '../../base/index.ts';
import { recordCall } from '../../context/index.ts';
import type { ModelServices } from '../../models/index.ts';
import { type RecentPackets, recordAdoptedPacket } from './adopted-packet.ts';
import { type Adopted, type Adoption, sentTurns } from './adoption.ts';
import {
  findConversation,
  findOrCreateSession,
  NO_CONVERSATION,
  releaseName,
  saveConversationState,
} from './conversations.ts';
import { withTombstones } from './tombstones.ts';

/**
 * Records a request on the ledger as a packet and a call. The new turns are added to the session later, together with
 * the reply.
 */
export async function adopt(
  { ledger, config }: ModelServices,
  caller: Caller,
  recent: RecentPackets,
  request: Adoption,
): Promise<Adopted> {
  const { maxTokens, inSession, name } = request;
  const tokens = sum(sentTurns(request), (turn) => turn.tokens);
  if (maxTokens !== undefined && tokens > maxTokens) {
    throw new DocketError(
      'over_budget',
      `The request has ${plural(tokens, 'token')}, and the budget is ${formatNumber(maxTokens)}`,
      { details: { needed: tokens, maxTokens } },
    );
  }
  return ledger.write(caller, async (journal) => {
    const { session, conversation, firstNew } = inSession ? await findConversation(journal, request) : NO_CONVERSATION;
    const adoption = await withTombstones(journal, request, session?.id);
    const sessionId = session?.id ?? (inSession ? newId() : null);
    const packet = await recordAdoptedPacket(journal, recent, adoption, { sessionId, conversation, tokens });
    const call = await recordCall(journal, config, { ...packet, tokens }, adoption.destination);
    const adopted = { adoption, call, packetId: packet.id, sessionId, firstNew, trust: packet.trust };
    // The name is claimed immediately, because otherwise concurrent requests would each start a session.
    if (!session && sessionId !== null && name !== undefined) {
      await releaseName(journal, name);
      await findOrCreateSession(journal, adoption, sessionId);
      await saveConversationState(journal, adopted, sessionId, { answered: null });
    }
    return adopted;
  });
}
