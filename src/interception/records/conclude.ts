import type { Caller, Trust } from '../../base/index.ts';
import { isStored, type Outcome, recordOutcome, replyBytesOf } from '../../context/index.ts';
import type { Journal } from '../../ledger/index.ts';
import type { ModelServices } from '../../models/index.ts';
import { canonicalSources, type Prepared, storeMessages } from '../../sessions/index.ts';
import type { Adopted } from './adoption.ts';
import { exchangeHash, historyHash, keyed, remember, sessionOf } from './conversations.ts';
import { kept, type RecordedMessage, traitsOf } from './turn.ts';

export interface ReplyRecord extends Outcome {
  responseId?: string | undefined;
  /** Writes further entries in the same transaction. */
  also?: (journal: Journal) => Promise<void> | void;
}

/**
 * Records a reply, whose texts must already be redacted. An interrupted reply is added to the session too, since the
 * client has seen it.
 */
export async function conclude(
  { ledger }: ModelServices,
  caller: Caller,
  adopted: Adopted,
  ending: ReplyRecord,
): Promise<void> {
  const { adoption, call, packetId, sessionId, firstNew, trust } = adopted;
  const { recording, turns, indexed } = adoption;
  const { responseId, also, ...outcome } = ending;
  const text = kept(recording, outcome.text);
  const toolCalls = outcome.toolCalls.map((one) => ({
    ...one,
    arguments: kept(recording, one.arguments),
    ...(one.stopped && recording.metadataOnly && { stopped: '[Docket stopped this call, which did not run.]' }),
  }));
  const asked = turns
    .slice(firstNew)
    .flatMap(({ message, trust, isTombstone }) => (message ? { ...prepared(message, trust), isTombstone } : []));
  // The session stores the reply as the client received it, with a notice in place of each stopped call.
  const content = [outcome.text, ...outcome.toolCalls.map(({ stopped }) => stopped)].filter(Boolean).join('\n\n');
  const calls = toolCalls.filter(({ stopped }) => !stopped).map(({ level: _, ...one }) => one);
  const delivered = { role: 'assistant', content, toolCalls: calls } as const;
  const reply =
    content || calls.length > 0 ? [prepared({ ...delivered, content: kept(recording, content) }, trust, packetId)] : [];
  await ledger.write(caller, async (journal) => {
    // If the packet was erased while the call ran, recording the reply would bring erased content back.
    if (!(await isStored(journal, packetId))) return;
    const session = sessionId === null ? undefined : await sessionOf(journal, adoption, sessionId);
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
        problem: outcome.problem && kept(recording, outcome.problem),
      },
      messages[asked.length]?.id,
    );
    await also?.(journal);
    const traits = traitsOf(delivered);
    if (isOpen)
      await remember(journal, adopted, session.id, {
        answered: historyHash(journal.kit, turns, { more: traits.link }),
        ...(responseId && { response: keyed(journal.kit, 'response', responseId) }),
        ...(reply.length > 0 && { last_exchange: exchangeHash(journal.kit, turns, [traits]) }),
      });
  });
}

function prepared(
  { role, content, name = null, toolCalls = [], toolCallId = null }: RecordedMessage,
  trust: Trust,
  packetId?: string,
): Prepared {
  const usedSources = packetId ? canonicalSources([{ type: 'packet', id: packetId }], String) : [];
  return { given: { role }, content, extras: { name, toolCalls, toolCallId, usedSources }, trust, stays: false };
}
