/** Says why a recalled message should not be taken at its word: a fact in it has changed, or it may quote a tool or a page. */
import { groupBy } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { selectIn } from '../../store/index.ts';
import { type Message, messageId } from '../model.ts';

const EXTERNAL = 'external, unverified';

/** Gives the caveat of each message that has one, by the message's id. */
export async function caveatsOf(view: View, messages: readonly Message[]): Promise<Map<string, string>> {
  // A reply mostly repeats what it answers, so it is as outdated as that.
  const answered = ({ role, sessionId, seq }: Message) => (role === 'assistant' ? messageId(sessionId, seq - 1) : '');
  const outdated = await outdatedAmong(
    view,
    messages.flatMap((message) => [message.id, answered(message)]),
  );
  const firstExternal = await firstExternalResults(view, messages);
  const caveats = messages.map((message): [string, string] => {
    const { id, role, trust, sessionId, seq } = message;
    const mayQuote = role === 'assistant' && seq > (firstExternal.get(sessionId) ?? seq);
    const marks = [
      outdated.get(id) ?? outdated.get(answered(message)),
      ((trust === 'external' && role !== 'tool') || mayQuote) && EXTERNAL,
    ];
    return [id, marks.filter(Boolean).join(', ')];
  });
  return new Map(caveats.filter(([, caveat]) => caveat !== ''));
}

export const withCaveat = (speaker: string, caveat: string | null | undefined): string =>
  caveat ? `${speaker} (${caveat})` : speaker;

async function outdatedAmong({ db, profile, now }: View, ids: readonly string[]): Promise<Map<string, string>> {
  const links = await selectIn(new Set(ids), (batch) =>
    db
      .selectFrom('memory_sources')
      .select(['source', 'target'])
      .where('profile', '=', profile)
      .where('source', 'in', batch)
      .execute(),
  );
  const revisions = await selectIn(new Set(links.map(({ target }) => target)), (batch) =>
    db
      .selectFrom('memory_revisions')
      .select(['target', 'state', 'superseded_by', 'from_seq', 'to_seq', 'live'])
      .where('profile', '=', profile)
      .where('target', 'in', batch)
      .execute(),
  );
  const facts = revisions.filter(
    (row) => row.from_seq !== null && row.to_seq === null && (row.live === 'archival' || row.superseded_by),
  );
  const successors = await selectIn(
    facts.flatMap(({ superseded_by }) => superseded_by ?? []),
    (batch) =>
      db
        .selectFrom('memory_revisions')
        .select(['target', 'valid_from', 'live'])
        .where('profile', '=', profile)
        .where('target', 'in', batch)
        .execute(),
  );
  const beginsLater = new Set<string | null>(
    successors.flatMap(({ target, valid_from, live }) => (live && (valid_from ?? 0) > now ? target : [])),
  );
  const hasEnded = (state: string) => (JSON.parse(state).validUntil ?? Number.POSITIVE_INFINITY) <= now;
  const isPast = new Map(
    facts.map(({ target, state, superseded_by }) => [
      target,
      state === null ? !beginsLater.has(superseded_by) : hasEnded(state),
    ]),
  );
  const marks = new Map<string, string>();
  for (const [source, own] of groupBy(links, (link) => link.source)) {
    const states = own.flatMap(({ target }) => isPast.get(target) ?? []);
    if (states.includes(true)) marks.set(source, states.includes(false) ? 'partly outdated' : 'outdated');
  }
  return marks;
}

/** What an owner appends is never marked external, although a reply in it may quote a page just as well. */
async function firstExternalResults({ db, profile }: View, messages: readonly Message[]): Promise<Map<string, number>> {
  const replies = messages.filter(({ role, trust }) => role === 'assistant' && trust !== 'external');
  const rows = await selectIn(new Set(replies.map(({ sessionId }) => sessionId)), (batch) =>
    db
      .selectFrom('messages')
      .select(({ fn }) => ['session_id', fn.min('number').as('first')])
      .where('profile', '=', profile)
      .where('session_id', 'in', batch)
      .where('role', '=', 'tool')
      .where('trust', '=', 'external')
      .groupBy('session_id')
      .execute(),
  );
  return new Map(rows.map(({ session_id, first }) => [session_id, first]));
}
