import type { Caller, Trust } from '../../base/index.ts';
import { type Outcome, recordOutcome } from '../../context/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { canonicalSources, type Prepared, storeMessages } from '../../sessions/index.ts';
import type { ModelServices } from '../send.ts';
import { isStored } from './adopted-packet.ts';
import type { Adopted } from './adoption.ts';
import { historyHash, keyed, remember, sessionOf } from './conversations.ts';
import { kept, linkOf, type Said } from './turn.ts';

export interface Ending extends Outcome {
  responseId?: string | undefined;
  /** Further entries for the same transaction. */
  also?: (journal: Journal) => Promise<void> | void;
}

/** Its texts must be redacted already. A reply that broke off joins the session too, since the client has seen it. */
export async function conclude(
  { ledger }: ModelServices,
  caller: Caller,
  adopted: Adopted,
  ending: Ending,
): Promise<void> {
  const { adoption, call, packetId, sessionId, firstNew, trust } = adopted;
  const { recording, turns, indexed } = adoption;
  const { responseId, also, ...outcome } = ending;
  const text = kept(recording, outcome.text);
  const toolCalls = outcome.toolCalls.map((one) => ({ ...one, arguments: kept(recording, one.arguments) }));
  const asked = turns.slice(firstNew).flatMap(({ said, trust }) => (said ? prepared(said, trust) : []));
  const reply =
    text || toolCalls.length > 0
      ? [
          prepared(
            { role: 'assistant', content: text, toolCalls: toolCalls.map(({ level: _, ...one }) => one) },
            trust,
            packetId,
          ),
        ]
      : [];
  await ledger.write(caller, async (journal) => {
    // What was erased while the call ran must not come back with its reply.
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
      { ...outcome, text, toolCalls, problem: outcome.problem && kept(recording, outcome.problem) },
      messages[asked.length]?.id,
    );
    await also?.(journal);
    const answered = historyHash(journal.kit, turns, linkOf({ role: 'assistant', content: outcome.text, toolCalls }));
    if (isOpen)
      await remember(journal, adopted, session.id, {
        answered,
        ...(responseId && { response: keyed(journal.kit, 'response', responseId) }),
      });
  });
}

function prepared(
  { role, content, name = null, toolCalls = [], toolCallId = null }: Said,
  trust: Trust,
  packetId?: string,
): Prepared {
  const usedSources = packetId ? canonicalSources([{ type: 'packet', id: packetId }], String) : [];
  return { given: { role }, content, extras: { name, toolCalls, toolCallId, usedSources }, trust, stays: false };
}
