import { groupBy } from '../base/index.ts';
import { packetsHolding, type StoredPacket, storedPackets, textReference } from '../context/index.ts';
import { documentPayloads, documentReference } from '../documents/index.ts';
import { type Attached, storedAttachments, type View } from '../ledger/index.ts';
import { commitMessages, type StoredTarget, storedTargets } from '../memory/index.ts';
import { storedPacks } from '../packs/index.ts';
import { type MessageRow, messageId, payloadsOf, storedMessages, storedSessions } from '../sessions/index.ts';
import { quotesOf, tasksMadeOf, withResumptions } from './copies.ts';
import { titlesAndHashes } from './entries.ts';

/** What was asked to be erased. What follows from it is worked out here. */
export interface Selector {
  session?(id: string, updatedAt: number): boolean;
  message?(id: string): boolean;
  target?(target: StoredTarget): boolean;
  document?(id: string): boolean;
  packet?(packet: StoredPacket): boolean;
  run?(run: Attached): boolean;
  /** Texts that must go wherever they stand as a title, a commit's message or a part of a packet or a run. */
  payloads?: ReadonlySet<number>;
  /** Items that stay although a message that they came from goes. */
  spared?: ReadonlySet<string>;
  draft?(document: string, id: string): boolean;
}

export interface ErasurePlan {
  sessions: string[];
  messages: MessageRow[];
  targets: string[];
  commits: string[];
  documents: string[];
  packets: StoredPacket[];
  packs: string[];
  /** With the decisions that were made outside any run. */
  runs: string[];
  payloads: number[];
  /** The texts of the messages and items. */
  texts: string[];
  /** How many of those stay, because another message or item says the very same. */
  shared: number;
}

/** It goes over all of the profile's rows: a payload may go only if nothing that stays refers to it. */
export async function planErasure(view: View, select: Selector): Promise<ErasurePlan> {
  const sessions = new Set(
    (await storedSessions(view)).filter(({ id, updated_at }) => select.session?.(id, updated_at)).map(({ id }) => id),
  );
  const idOf = (row: MessageRow) => messageId(row.session_id, row.number);
  const messages = split(
    await storedMessages(view),
    (row) => sessions.has(row.session_id) || select.message?.(idOf(row)),
  );

  const allTargets = await storedTargets(view);
  const gone = withDescendants(
    [...messages.doomed.map(idOf), ...allTargets.filter((one) => select.target?.(one)).map(({ target }) => target)],
    allTargets.filter(({ target }) => !select.spared?.has(target)),
  );
  const targets = split(allTargets, ({ target }) => gone.has(target));
  const touching = new Set(targets.doomed.flatMap(({ commits }) => commits));
  const commits = split(
    await commitMessages(view),
    ({ id, message_id, repeats }) =>
      touching.has(id) || repeats.some((item) => gone.has(item)) || select.payloads?.has(message_id),
  );

  const documents = split(await documentPayloads(view), ({ id }) => select.document?.(id));

  const textsIn = (side: 'doomed' | 'kept') => [
    ...messages[side].flatMap(payloadsOf),
    ...targets[side].flatMap(({ payloads }) => payloads),
  ];
  const own = new Set(textsIn('doomed'));
  const staying = new Set([
    ...textsIn('kept'),
    ...documents.kept.flatMap(({ texts, labels }) => [...texts, ...labels]),
  ]);
  const unique = [...own].filter((id) => !staying.has(id));
  const texts = unique.map(await view.payloads.get(unique));
  // A packet also holds a message if that was its task.
  const telltale = new Set(
    [...unique, ...(await view.payloads.idsOf(texts.flatMap(tasksMadeOf))), ...(select.payloads ?? [])].filter(
      (id) => !staying.has(id),
    ),
  );
  if (texts.includes('')) for (const id of await view.payloads.idsOf([''])) telltale.delete(id);
  const holding = await packetsHolding(view, [
    ...[...gone].flatMap((id) => [`message:${id}`, `memory:${id}`]),
    ...documents.doomed.map(({ id }) => documentReference(id)),
    ...texts.map(textReference),
  ]);
  const allPackets = await storedPackets(view);
  const packets = await withLaterSteps(
    view,
    allPackets,
    (packet) =>
      select.packet?.(packet) ||
      sessions.has(packet.sessionId ?? '') ||
      holding.has(packet.seq) ||
      packet.replies.some((id) => gone.has(id)) ||
      packet.payloads.some((id) => telltale.has(id)),
  );

  const doomedPackets = new Set(packets.doomed.map(({ id }) => id));
  const [allRuns, allLabels] = [await storedAttachments(view), await titlesAndHashes(view)];
  const singly = messages.doomed.filter((row) => !sessions.has(row.session_id));
  const quoting = await quotesOf(view, singly, allLabels, allRuns);
  const reached = allRuns.filter(
    (run) =>
      quoting.has(run) ||
      select.run?.(run) ||
      run.payloads.some((id) => select.payloads?.has(id)) ||
      run.packets.some((id) => doomedPackets.has(id)) ||
      run.sessions.some((id) => sessions.has(id)),
  );
  const chained = await withResumptions(
    view,
    reached.map(({ owner }) => owner),
  );
  const runs = allRuns.filter(({ owner }) => chained.has(owner));
  const bySession = groupBy(messages.doomed, (row) => row.session_id);
  const packs = (await storedPacks(view))
    .filter(
      ({ session_id, first, last, packets }) =>
        sessions.has(session_id) ||
        packets.some((id) => doomedPackets.has(id)) ||
        bySession.get(session_id)?.some(({ number }) => first <= number && number <= last),
    )
    .map(({ id }) => id);
  const [withdrawn, live] = [
    new Set([...sessions, ...packs]),
    new Set([...(await storedSessions(view)), ...(await storedPacks(view))].map(({ id }) => id)),
  ];
  const labels = split(
    allLabels.filter(({ subject }) => live.has(subject)),
    (label) => withdrawn.has(label.subject) || quoting.has(label) || select.payloads?.has(label.payload),
  );

  const payloadsIn = (side: 'doomed' | 'kept') => [
    ...packets[side].flatMap(({ payloads }) => payloads),
    ...labels[side].map(({ payload }) => payload),
    ...documents[side].flatMap(({ texts, labels }) => [...texts, ...labels]),
    ...commits[side].map(({ message_id }) => message_id),
  ];
  // A title or a commit's message that is the erased text itself goes with it.
  const needed = new Set([...staying, ...payloadsIn('kept').filter((id) => !telltale.has(id))]);
  return {
    sessions: [...sessions],
    messages: messages.doomed,
    packets: packets.doomed,
    packs,
    texts,
    targets: targets.doomed.map(({ target }) => target),
    commits: [...touching],
    documents: documents.doomed.map(({ id }) => id),
    runs: runs.map(({ owner }) => owner),
    payloads: [...new Set([...own, ...payloadsIn('doomed'), ...runs.flatMap(({ payloads }) => payloads)])].filter(
      (id) => !needed.has(id),
    ),
    shared:
      messages.doomed.filter(({ content_id }) => staying.has(content_id)).length +
      targets.doomed.filter(({ payloads }) => staying.has(payloads[0] ?? 0)).length,
  };
}

/** A later step holds what a model made of an earlier one, so it goes with it. */
async function withLaterSteps(
  view: View,
  all: StoredPacket[],
  isDoomed: (packet: StoredPacket) => boolean | undefined,
) {
  const doomed = new Set<StoredPacket>();
  for (let fresh = all.filter(isDoomed); fresh.length > 0; ) {
    for (const packet of fresh) doomed.add(packet);
    const later = await packetsHolding(
      view,
      fresh.map(({ id }) => `packet:${id}`),
    );
    fresh = all.filter((packet) => later.has(packet.seq) && !doomed.has(packet));
  }
  return split(all, (packet) => doomed.has(packet));
}

function split<Item>(
  items: readonly Item[],
  isDoomed: (item: Item) => boolean | undefined,
): { doomed: Item[]; kept: Item[] } {
  const groups = groupBy(items, (item) => Boolean(isDoomed(item)));
  return { doomed: groups.get(true) ?? [], kept: groups.get(false) ?? [] };
}

/** With every item that was made from them, such as a summary, and every item made from that. */
export function withDescendants(ids: Iterable<string>, targets: readonly StoredTarget[]): Set<string> {
  const children = groupBy(
    targets.flatMap(({ target, derivedFrom }) => derivedFrom.map((parent) => ({ parent, target }))),
    ({ parent }) => parent,
  );
  const all = new Set(ids);
  for (const id of all) for (const { target } of children.get(id) ?? []) all.add(target);
  return all;
}
