import * as z from 'zod';
import { type Caller, type Config, DAY, DocketError, sum } from '../base/index.ts';
import { erasePackets } from '../context/index.ts';
import { eraseDocuments } from '../documents/index.ts';
import { dropAttachments, erasePayloads, eraseProfile, type Journal, type Ledger, type View } from '../ledger/index.ts';
import { dropDraftsWith, eraseTargets } from '../memory/index.ts';
import { purgeIndex } from '../search/index.ts';
import { eraseFromSessions } from '../sessions/index.ts';
import { type ErasurePlan, planErasure, type Selector } from './erasure-plan.ts';
import { heirsOf, selectHolders } from './heirs.ts';

export const erasureSchema = z.object({
  dryRun: z.boolean(),
  sessions: z.int(),
  messages: z.int(),
  items: z.array(z.string()).describe('With those that were made from what is erased'),
  documents: z.array(z.string()).describe('Each with all its versions'),
  packets: z.int(),
  runs: z.int().describe('With the decisions that were made outside any run'),
  packs: z.array(z.string()).describe('Those that are withdrawn'),
  shared: z.int().describe('Erased messages and items whose very text another one also has, and keeps'),
});
export type Erasure = z.infer<typeof erasureSchema>;

interface Services {
  config: Config;
  ledger: Ledger;
}

export interface Scope {
  /** For the ledger: an id, or a fixed word. */
  subject: string;
  select: Selector;
  isWholeProfile?: boolean;
}

const EVERYTHING: Selector = {
  session: () => true,
  target: () => true,
  document: () => true,
  packet: () => true,
  run: () => true,
};

export const wholeProfile = (view: View): Scope => ({
  subject: view.profile,
  select: EVERYTHING,
  isWholeProfile: true,
});

export function pastRetention({ now }: View, { retention: { sessionDays, packetDays, itemDays } }: Config): Scope {
  const isOlder = (time: number | undefined, days: number | undefined) =>
    time !== undefined && days !== undefined && time <= now - days * DAY;
  const select: Selector = {
    session: (_, updatedAt) => isOlder(updatedAt, sessionDays),
    packet: ({ createdAt }) => isOlder(createdAt, packetDays),
    run: ({ createdAt }) => isOlder(createdAt, packetDays),
    target: ({ fadingSince }) => isOlder(fadingSince, itemDays),
  };
  return { subject: 'retention', select };
}

export async function erase(
  services: Services,
  caller: Caller,
  scopeOf: (view: View) => Scope | Promise<Scope>,
  dryRun: boolean,
): Promise<Erasure> {
  const { ledger, config } = services;
  const preview = () => ledger.read(caller.profile, async (view) => planErasure(view, (await scopeOf(view)).select));
  const heirs = await heirsOf(ledger, config, caller.profile);
  // Theirs go first: after a crash, the same erasure finds the rest only while the items are there.
  const ofHeirs = heirs.length > 0 ? await eraseInHeirs(services, caller, heirs, await preview(), dryRun) : [];
  const describe = ({
    sessions,
    messages,
    targets,
    documents,
    packets,
    runs,
    packs,
    shared,
  }: ErasurePlan): Erasure => ({
    dryRun,
    sessions: sessions.length,
    messages: messages.length,
    items: targets,
    documents,
    packets: packets.length + sum(ofHeirs, (other) => other.packets.length),
    runs: runs.length + sum(ofHeirs, (other) => other.runs.length),
    packs: [...packs, ...ofHeirs.flatMap((other) => other.packs)],
    shared,
  });
  if (dryRun) return describe(await preview());
  const plan = await ledger.write(caller, async (journal) => {
    const scope = await scopeOf(journal);
    const planned = await planErasure(journal, scope.select);
    await carryOut(journal, config, scope, planned);
    return planned;
  });
  // For packets that were built meanwhile.
  ofHeirs.push(...(await eraseInHeirs(services, caller, heirs, plan, false)));
  try {
    await ledger.store.dialect.scrub();
  } catch (cause) {
    const { message } = ledger.store.explain(cause);
    throw new DocketError('storage_error', `It is erased, but copies may remain in the store's files. ${message}`, {
      hint: 'Run the same erasure again.',
      cause,
    });
  }
  return describe(plan);
}

/** Each heir's ledger records its own erasure. */
async function eraseInHeirs(
  { ledger, config }: Services,
  caller: Caller,
  heirs: readonly string[],
  erased: ErasurePlan,
  dryRun: boolean,
): Promise<ErasurePlan[]> {
  const plans: ErasurePlan[] = [];
  for (const profile of erased.targets.length + erased.documents.length > 0 ? heirs : []) {
    const select = await ledger.read(profile, (view) => selectHolders(view, erased));
    if (!select) continue;
    const eraseHolders = async (journal: Journal) => {
      const plan = await planErasure(journal, select);
      await carryOut(journal, config, { subject: 'inherited', select }, plan);
      return plan;
    };
    plans.push(
      await (dryRun
        ? ledger.read(profile, (view) => planErasure(view, select))
        : ledger.write({ ...caller, profile, sessionId: null }, eraseHolders)),
    );
  }
  return plans;
}

async function carryOut(
  journal: Journal,
  config: Config,
  { subject, select, isWholeProfile }: Scope,
  plan: ErasurePlan,
): Promise<void> {
  const { sessions, messages, targets, documents, packets, runs, packs } = plan;
  const details = {
    sessions: sessions.length,
    messages: messages.length,
    items: targets.length,
    ...(documents.length > 0 && { documents: documents.length }),
    packets: packets.length,
    runs: runs.length,
    packs: packs.length,
  };
  if (select.draft) await dropDraftsWith(journal, select.draft);
  if (isWholeProfile) await eraseProfile(journal, details);
  else if (Object.values(details).every((count) => count === 0)) return;
  else {
    const marks = [...targets, ...plan.texts.filter((text) => text.length > 1).map((text) => JSON.stringify(text))];
    await dropDraftsWith(journal, (document) => marks.some((mark) => document.includes(mark)));
    await eraseTargets(journal, config, targets, plan.commits);
    await eraseFromSessions(journal, plan);
    await eraseDocuments(journal, documents);
    await erasePackets(
      journal,
      packets.map(({ seq }) => seq),
    );
    await dropAttachments(journal, runs);
    await erasePayloads(journal, plan.payloads, subject, details);
  }
  await purgeIndex(journal);
}
