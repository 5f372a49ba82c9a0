import type { Caller, Trust } from '../../base/index.ts';
import { type CallOutcome, isStored, recordOutcome, replyBytesOf } from '../../context/index.ts';
import type { Journal } from '../../ledger/index.ts';
import type { ModelServices } from '../../models/index.ts';
import { canonicalSources, type PreparedMessage, storeMessages } from '../../sessions/index.ts';
import type { Adopted } from './adoption.ts';
import { exchangeHash, findOrCreateSession, historyHash, keyedHash, saveConversationState } from './conversations.ts';
import { identityOf, type RecordedMessage, storedText } from './turn.ts';

export interface ReplyRecord extends CallOutcome {
  responseId?: string | undefined;
  /** Writes further entries in the same transaction. */
  writeMore?: (journal: Journal) => Promise<void> | void;
}

/**
 * Records a reply, whose texts must already be redacted. An interrupted reply is added to the session too, since the
 * client has seen it.
 */
export async function recordReply(
  { ledger }: ModelServices,
  caller: Caller,
  adopted: Adopted,
  record: ReplyRecord,
): Promise<void> {
  const { adoption, call, packetId, sessionId, firstNew, trust } = adopted;
  const { recording, turns, indexed } = adoption;
  const { responseId, writeMore, ...outcome } = record;
  const text = storedText(recording, outcome.text);
  const toolCalls = outcome.toolCalls.map((one) => ({
    ...one,
    arguments: storedText(recording, one.arguments),
    ...(one.stopped && recording.metadataOnly && { stopped: '[Docket stopped this call, which did not run.]' }),
  }));
  const asked = turns
    .slice(firstNew)
    .flatMap(({ message, trust, isTombstone }) => (message ? { ...prepareMessage(message, trust), isTombstone } : []));
  // The session stores the reply as the client received it, with a notice in place of each stopped call.
  const content = [outcome.text, ...outcome.toolCalls.map(({ stopped }) => stopped)].filter(Boolean).join('\n\n');
  const calls = toolCalls.filter(({ stopped }) => !stopped).map(({ level: _, ...one }) => one);
  const delivered = { role: 'assistant', content, toolCalls: calls } as const;
  const reply =
    content || calls.length > 0
      ? [prepareMessage({ ...delivered, content: storedText(recording, content) }, trust, packetId)]
      : [];
  await ledger.write(caller, async (journal) => {
    // If the packet was erased while the call ran, recording the reply would bring erased content back.
    if (!(await isStored(journal, packetId))) return;
    const session = sessionId === null ? undefined : await findOrCreateSession(journal, adoption, sessionId);
    const isOpen = session?.closed_at === null && session.erased_seq === null;
    const messages =
      isOpen && asked.length + reply.length > 0
        ? await storeMessages(journal, session, [...asked, ...reply], { indexed })
        : [];
    await recordOutcome(
      journal,
      call,
      {
        ...outcome,
        replyBytes: replyBytesOf(outcome),
        text,
        toolCalls,
        problem: outcome.problem && storedText(recording, outcome.problem),
      },
      messages[asked.length]?.id,
    );
    await writeMore?.(journal);
    const identity = identityOf(delivered);
    if (isOpen)
      await saveConversationState(journal, adopted, session.id, {
        answered: historyHash(journal.profileServices, turns, { more: identity.matchKey }),
        ...(responseId && { response: keyedHash(journal.profileServices, 'response', responseId) }),
        ...(reply.length > 0 && { last_exchange: exchangeHash(journal.profileServices, turns, [identity]) }),
      });
  });
}

function prepareMessage(
  { role, content, name = null, toolCalls = [], toolCallId = null }: RecordedMessage,
  trust: Trust,
  packetId?: string,
): PreparedMessage {
  const usedSources = packetId ? canonicalSources([{ type: 'packet', id: packetId }], String) : [];
  return { given: { role }, content, extras: { name, toolCalls, toolCallId, usedSources }, trust, localOnly: false };
}
