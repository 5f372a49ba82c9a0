import * as z from 'zod';
import { firstLine, type Page } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { factSchema, listFacts } from '../memory/index.ts';
import { type Message, messageSchema, messagesOf, readMessages } from '../sessions/index.ts';

export const sourcedFactSchema = factSchema.extend({
  messages: z
    .array(messageSchema.pick({ id: true, role: true, name: true, createdAt: true }).extend({ excerpt: z.string() }))
    .describe(
      'The messages that the fact and its earlier versions came from: up to five for each version, except erased ones',
    ),
});
export type Fact = z.infer<typeof sourcedFactSchema>;

const MAX_MESSAGES = 5;
const MAX_EXCERPT_LENGTH = 400;

/** Lists a page of facts, each with excerpts of the messages that it came from. */
export async function factsWithSources(view: View, page: Parameters<typeof listFacts>[1]): Promise<Page<Fact>> {
  const { items, nextCursor } = await listFacts(view, page);
  const facts: Fact[] = [];
  for (const fact of items) {
    const ids = [fact, ...fact.earlier].flatMap(({ provenance }) =>
      provenance.derivedFrom.filter((id) => id.includes(':')).slice(0, MAX_MESSAGES),
    );
    const messages: Message[] = [];
    for (const id of new Set(ids)) messages.push(...(await messageWithId(view, id)));
    facts.push({
      ...fact,
      messages: messages.map(({ id, role, name, createdAt, content }) => ({
        id,
        role,
        name,
        createdAt,
        excerpt: firstLine(content.replace(/\s+/g, ' '), MAX_EXCERPT_LENGTH),
      })),
    });
  }
  return { items: facts, nextCursor };
}

/**
 * Returns the message with this id as a list of one. The list is empty if the message was erased or never existed in
 * this profile, as can happen with an imported fact.
 */
async function messageWithId(view: View, id: string): Promise<Message[]> {
  const [, sessionId = '', number = 0] = /^(.+):(\d{1,9})$/.exec(id) ?? [];
  const rows = messagesOf(view).where('session_id', '=', sessionId).where('number', '=', Number(number));
  return readMessages(view, await rows.where('erased_seq', 'is', null).execute());
}
