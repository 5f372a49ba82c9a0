import * as z from 'zod';
import { type Caller, type Config, sum } from '../base/index.ts';
import { erasePackets } from '../context/index.ts';
import { eraseDocuments } from '../documents/index.ts';
import { dropAttachments, erasePayloads, eraseProfile, isDamage, type Journal, type View } from '../ledger/index.ts';
import { dropDraftsWith, eraseTargets } from '../memory/index.ts';
import { withdrawPacks } from '../packs/index.ts';
import { clearIndex } from '../search/index.ts';
import { addMarks, type ErasureMarks, eraseFromSessions } from '../sessions/index.ts';
import { type ErasurePlan, type ErasureSelector, planErasure } from './erasure-plan.ts';
import { assertNotHeld, deferPackets, deferredPackets, holdInForce } from './holds.ts';
import { inheritingProfiles, selectAffectedPackets } from './inheritance.ts';
import { type ScrubServices, scrub } from './scrub.ts';

export const erasureSchema = z.object({
  dryRun: z.boolean(),
  sessions: z.int(),
  messages: z.int(),
  items: z.array(z.string()).describe('The erased items, including those derived from erased data'),
  documents: z.array(z.string()).describe('The erased documents, each with all its versions'),
  packets: z.int(),
  runs: z.int().describe('The number of erased runs, including guard decisions that were made outside any run'),
  packs: z.array(z.string()).describe('The packs that are withdrawn'),
  shared: z
    .int()
    .describe(
      'The number of erased messages and items whose text remains, because another one has exactly the same text',
    ),
  held: z.int().describe('The number of packets in inheriting profiles that remain until their legal hold is lifted'),
});
export type Erasure = z.infer<typeof erasureSchema>;

interface Services extends ScrubServices {
  config: Config;
}

/** Describes what to erase, and how the ledger records the erasure. */
export interface ErasureScope {
  /** The subject of the ledger entry: an id, or a fixed word such as "retention". */
  subject: string;
  select: ErasureSelector;
  isWholeProfile?: boolean;
  /** Extra details for the ledger entry. */
  details?: Record<string, string>;
  /** The erasure marks of messages that were erased in another copy of the store. */
  marks?: ErasureMarks;
}

const EVERYTHING: ErasureSelector = {
  session: () => true,
  target: () => true,
  document: () => true,
  packet: () => true,
  run: () => true,
};

export const wholeProfile = (view: View): ErasureScope => ({
  subject: view.profile,
  select: EVERYTHING,
  isWholeProfile: true,
});

/** Erases a scope from a profile and from the packets of the profiles that inherit from it, then scrubs the store. */
export async function erase(
  services: Services,
  caller: Caller,
  scopeOf: (view: View) => ErasureScope | Promise<ErasureScope>,
  dryRun: boolean,
): Promise<Erasure> {
  const { ledger, config } = services;
  const preview = () =>
    ledger.read(caller.profile, async (view) => {
      await assertNotHeld(view);
      return planErasure(view, (await scopeOf(view)).select);
    });
  const inheritors = await inheritingProfiles(ledger, config, caller.profile);
  // Inheriting profiles are handled first. After a crash, repeating the erasure can find their packets only while the
  // parent's items still exist.
  const held = new Set<string>();
  const inheritedPlans =
    inheritors.length > 0
      ? await eraseInInheritingProfiles(services, caller, inheritors, await preview(), dryRun, held)
      : [];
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
    packets: packets.length + sum(inheritedPlans, (other) => other.packets.length),
    runs: runs.length + sum(inheritedPlans, (other) => other.runs.length),
    packs: [...packs, ...inheritedPlans.flatMap((other) => other.packs)],
    shared,
    held: held.size,
  });
  if (dryRun) return describe(await preview());
  const plan = await ledger.write(caller, async (journal) => {
    await assertNotHeld(journal);
    const scope = await scopeOf(journal);
    const planned = await planErasure(journal, scope.select);
    await executePlan(journal, config, scope, planned);
    return planned;
  });
  // A second pass catches the packets that inheriting profiles built in the meantime. The profiles are listed
  // again, because some may be new.
  const inheritorsNow = await inheritingProfiles(ledger, config, caller.profile);
  inheritedPlans.push(...(await eraseInInheritingProfiles(services, caller, inheritorsNow, plan, false, held)));
  await scrub(services);
  return describe(plan);
}

/**
 * Erases the affected packets of inheriting profiles, each on its own ledger. If a profile is under a legal hold, its
 * packets remain, and their ids are added to `held`.
 */
async function eraseInInheritingProfiles(
  { ledger, config }: Services,
  caller: Caller,
  inheritors: readonly string[],
  erased: ErasurePlan,
  dryRun: boolean,
  held: Set<string>,
): Promise<ErasurePlan[]> {
  const plans: ErasurePlan[] = [];
  for (const profile of erased.targets.length + erased.documents.length > 0 ? inheritors : []) {
    const find = (view: View) => selectAffectedPackets(view, erased);
    // The search takes the profile's lock, so that it also finds a packet that is being recorded. A later packet notices
    // the erasure itself. A damaged ledger refuses the lock, but it records no packets either, so a read is enough.
    const findLocked = () =>
      ledger
        .writeDerived(profile, find)
        .catch((error) => (isDamage(error) ? ledger.read(profile, find) : Promise.reject(error)));
    const select = await (dryRun ? ledger.read(profile, find) : findLocked());
    if (!select) continue;
    const planOf = async (view: View) => ({ plan: await planErasure(view, select), hold: await holdInForce(view) });
    const eraseOrDefer = async (journal: Journal) => {
      const { plan, hold } = await planOf(journal);
      if (hold) await deferPackets(journal, idsOf(plan.packets));
      else await executePlan(journal, config, { subject: 'inherited', select }, plan);
      return { plan, hold };
    };
    const { plan, hold } = await (dryRun
      ? ledger.read(profile, planOf)
      : ledger.write({ ...caller, profile, sessionId: null }, eraseOrDefer));
    if (hold) for (const id of idsOf(plan.packets)) held.add(id);
    else plans.push(plan);
  }
  return plans;
}

const idsOf = (packets: ErasurePlan['packets']): string[] => packets.map(({ id }) => id);

/**
 * Erases the packets that a legal hold preserved when the parent profile erased something. Returns whether there were
 * any.
 */
export async function eraseDeferred(journal: Journal, config: Config): Promise<boolean> {
  const ids = await deferredPackets(journal);
  if (ids.size === 0) return false;
  const select: ErasureSelector = { packet: ({ id }) => ids.has(id) };
  await executePlan(journal, config, { subject: 'inherited', select }, await planErasure(journal, select));
  return true;
}

async function executePlan(
  journal: Journal,
  config: Config,
  { subject, select, isWholeProfile, details: more, marks: given }: ErasureScope,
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
  const firstSeq = journal.nextSeq;
  if (select.draft) await dropDraftsWith(journal, select.draft);
  if (isWholeProfile) {
    await clearIndex(journal);
    await eraseProfile(journal, { ...details, ...more });
  } else if (plan.payloads.length > 0 || Object.values(details).some((count) => count > 0)) {
    const marks = [...targets, ...plan.texts.filter((text) => text.length > 1).map((text) => JSON.stringify(text))];
    await dropDraftsWith(journal, (document) => marks.some((mark) => document.includes(mark)));
    await eraseTargets(journal, config, targets, plan.commits);
    await eraseFromSessions(journal, plan);
    await withdrawPacks(journal, packs);
    await eraseDocuments(journal, documents);
    await erasePackets(
      journal,
      packets.map(({ seq }) => seq),
    );
    await dropAttachments(journal, runs);
    await erasePayloads(journal, plan.payloads, subject, details);
  }
  if (journal.nextSeq > firstSeq) await journal.fullText.noteErasure(journal.db);
  const added = given ? await addMarks(journal, given) : 0;
  if (added > 0) journal.append({ type: 'erasure.marked', subject, details: { marks: added } });
}
