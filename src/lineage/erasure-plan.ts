import { groupBy } from '../base/index.ts';
import { packetsHolding, type StoredPacket, storedPackets, textReference } from '../context/index.ts';
import { documentPayloads, documentReference } from '../documents/index.ts';
import { type Attachments, storedAttachments, type View } from '../ledger/index.ts';
import { commitMessages, type StoredTarget, storedTargets } from '../memory/index.ts';
import { storedPacks } from '../packs/index.ts';
import { type MessageRow, messageId, payloadsOf, storedMessages, storedSessions } from '../sessions/index.ts';
import { quotesOf, taskSummariesOf, withResumptions } from './copies.ts';
import { titlesAndHashes } from './entries.ts';

/** Selects what the caller asked to erase. `planErasure` works out what else must be erased with it. */
export interface ErasureSelector {
  session?(id: string, updatedAt: number): boolean;
  message?(id: string): boolean;
  target?(target: StoredTarget): boolean;
  document?(id: string): boolean;
  packet?(packet: StoredPacket): boolean;
  run?(run: Attachments): boolean;
  /** Payloads to erase wherever they are used as a title, a commit message, or a part of a packet or a run. */
  payloads?: ReadonlySet<number>;
  /** Items to keep, even though a message that they came from is erased. */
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
  /** The runs, including guard decisions that were made outside any run. */
  runs: string[];
  payloads: number[];
  /** The texts of the erased messages and items. */
  texts: string[];
  /** The number of erased messages and items whose text remains, because another one has exactly the same text. */
  shared: number;
}

/**
 * Works out everything that must be erased with a selection. It scans all of the profile's rows, because equal texts
 * share one payload, which may be erased only if nothing that is kept refers to it.
 */
export async function planErasure(view: View, select: ErasureSelector): Promise<ErasurePlan> {
  const sessions = new Set(
    (await storedSessions(view)).filter(({ id, updated_at }) => select.session?.(id, updated_at)).map(({ id }) => id),
  );
  const idOf = (row: MessageRow) => messageId(row.session_id, row.number);
  const messages = split(
    await storedMessages(view),
    (row) => sessions.has(row.session_id) || select.message?.(idOf(row)),
  );

  const allTargets = await storedTargets(view);
  const erasedIds = withDescendants(
    [...messages.erased.map(idOf), ...allTargets.filter((one) => select.target?.(one)).map(({ target }) => target)],
    allTargets.filter(({ target }) => !select.spared?.has(target)),
  );
  const targets = split(allTargets, ({ target }) => erasedIds.has(target));
  const touching = new Set(targets.erased.flatMap(({ commits }) => commits));
  const commits = split(
    await commitMessages(view),
    ({ id, message_id, repeats }) =>
      touching.has(id) || repeats.some((item) => erasedIds.has(item)) || select.payloads?.has(message_id),
  );

  const documents = split(await documentPayloads(view), ({ id }) => select.document?.(id));

  const textsIn = (side: 'erased' | 'kept') => [
    ...messages[side].flatMap(payloadsOf),
    ...targets[side].flatMap(({ payloads }) => payloads),
  ];
  const erasedPayloads = new Set(textsIn('erased'));
  const keptPayloads = new Set([
    ...textsIn('kept'),
    ...documents.kept.flatMap(({ texts, labels }) => [...texts, ...labels]),
  ]);
  const unique = [...erasedPayloads].filter((id) => !keptPayloads.has(id));
  const texts = unique.map(await view.payloads.get(unique));
  // These payloads reveal an erased text: the text itself, and each form that it takes as a packet's task.
  const revealingPayloads = new Set(
    [...unique, ...(await view.payloads.idsOf(texts.flatMap(taskSummariesOf))), ...(select.payloads ?? [])].filter(
      (id) => !keptPayloads.has(id),
    ),
  );
  if (texts.includes('')) for (const id of await view.payloads.idsOf([''])) revealingPayloads.delete(id);
  const holding = await packetsHolding(view, [
    ...[...erasedIds].flatMap((id) => [`message:${id}`, `memory:${id}`]),
    ...documents.erased.map(({ id }) => documentReference(id)),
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
      packet.replies.some((id) => erasedIds.has(id)) ||
      packet.payloads.some((id) => revealingPayloads.has(id)),
  );

  const erasedPacketIds = new Set(packets.erased.map(({ id }) => id));
  const [allRuns, allLabels] = [await storedAttachments(view), await titlesAndHashes(view)];
  const singleMessages = messages.erased.filter((row) => !sessions.has(row.session_id));
  const quoting = await quotesOf(view, singleMessages, allLabels, allRuns);
  const reached = allRuns.filter(
    (run) =>
      quoting.has(run) ||
      select.run?.(run) ||
      run.payloads.some((id) => select.payloads?.has(id)) ||
      run.packets.some((id) => erasedPacketIds.has(id)) ||
      run.sessions.some((id) => sessions.has(id)),
  );
  const chained = await withResumptions(
    view,
    reached.map(({ owner }) => owner),
  );
  const runs = allRuns.filter(({ owner }) => chained.has(owner));
  const bySession = groupBy(messages.erased, (row) => row.session_id);
  const packs = (await storedPacks(view))
    .filter(
      ({ session_id, first, last, packets }) =>
        sessions.has(session_id) ||
        packets.some((id) => erasedPacketIds.has(id)) ||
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

  const payloadsIn = (side: 'erased' | 'kept') => [
    ...packets[side].flatMap(({ payloads }) => payloads),
    ...labels[side].map(({ payload }) => payload),
    ...documents[side].flatMap(({ texts, labels }) => [...texts, ...labels]),
    ...commits[side].map(({ message_id }) => message_id),
  ];
  // A title or commit message that equals an erased text is erased too, even if its row is kept.
  const needed = new Set([...keptPayloads, ...payloadsIn('kept').filter((id) => !revealingPayloads.has(id))]);
  return {
    sessions: [...sessions],
    messages: messages.erased,
    packets: packets.erased,
    packs,
    texts,
    targets: targets.erased.map(({ target }) => target),
    commits: [...touching],
    documents: documents.erased.map(({ id }) => id),
    runs: runs.map(({ owner }) => owner),
    payloads: [
      ...new Set([...erasedPayloads, ...payloadsIn('erased'), ...runs.flatMap(({ payloads }) => payloads)]),
    ].filter((id) => !needed.has(id)),
    shared:
      messages.erased.filter(({ content_id }) => keptPayloads.has(content_id)).length +
      targets.erased.filter(({ payloads }) => keptPayloads.has(payloads[0] ?? 0)).length,
  };
}

/**
 * Splits packets into erased and kept. A later step contains a model's reply to an earlier one, so it is erased with
 * it.
 */
async function withLaterSteps(
  view: View,
  all: StoredPacket[],
  isErased: (packet: StoredPacket) => boolean | undefined,
) {
  const erased = new Set<StoredPacket>();
  for (let added = all.filter(isErased); added.length > 0; ) {
    for (const packet of added) erased.add(packet);
    const later = await packetsHolding(
      view,
      added.map(({ id }) => `packet:${id}`),
    );
    added = all.filter((packet) => later.has(packet.seq) && !erased.has(packet));
  }
  return split(all, (packet) => erased.has(packet));
}

function split<Item>(
  items: readonly Item[],
  isErased: (item: Item) => boolean | undefined,
): { erased: Item[]; kept: Item[] } {
  const groups = groupBy(items, (item) => Boolean(isErased(item)));
  return { erased: groups.get(true) ?? [], kept: groups.get(false) ?? [] };
}

/** Adds to `ids` every item that was derived from them, such as a summary, directly or indirectly. */
export function withDescendants(ids: Iterable<string>, targets: readonly StoredTarget[]): Set<string> {
  const children = groupBy(
    targets.flatMap(({ target, derivedFrom }) => derivedFrom.map((parent) => ({ parent, target }))),
    ({ parent }) => parent,
  );
  const all = new Set(ids);
  for (const id of all) for (const { target } of children.get(id) ?? []) all.add(target);
  return all;
}
