import { type Caller, type Config, DocketError, genAiSpan, inheritedBy, inSpan, PACKET_ID } from '../base/index.ts';
import { hasErasedSince, type Journal, type Ledger, ledgerSizeOf, type View } from '../ledger/index.ts';
import { compile } from './compile.ts';
import type { Packet } from './packet.ts';
import { prefetchForPacket, recordPacket } from './packet-store.ts';
import { planTask } from './resolve-task.ts';
import { withSessionProject } from './session-project.ts';
import type { Source } from './source.ts';
import type { TaskFields } from './task.ts';
import { readParent, taskInputsSource } from './task-inputs.ts';

export interface ContextServices {
  config: Config;
  ledger: Ledger;
  sources: readonly Source[];
}

const MAX_ATTEMPTS = 10;

export function buildPacket(services: ContextServices, caller: Caller, input: TaskFields): Promise<Packet> {
  const start = genAiSpan('build_packet', undefined, { 'docket.profile': caller.profile });
  return inSpan({ ...start, sharesPacketId: true }, async (span) => {
    const packet = await (await draftPacket(services, caller, input)).record();
    span.set({
      [PACKET_ID]: packet.id,
      'docket.packet.tokens': packet.tokens,
      'docket.packet.items': packet.items.length,
      'docket.packet.redactions': packet.policy.redactions,
      'gen_ai.conversation.id': packet.task.sessionId ?? undefined,
    });
    return packet;
  });
}

/**
 * Compiles a packet without recording it, for a caller that may discard it. Call `record` before using any of its text.
 * If something was erased in the meantime, `record` compiles the packet again, because it would otherwise store the erased
 * text anew.
 */
export async function draftPacket(
  services: ContextServices,
  caller: Caller,
  input: TaskFields,
  attempt = 1,
): Promise<Pick<Packet, 'items' | 'receipt'> & { record(): Promise<Packet> }> {
  const { compiled, policyHash, ledgerSizes, textsRead, isNewHeir } = await compileTask(services, caller, input);
  const checkErasures = ({ db }: View) => ledgerSizes.map(([profile, size]) => hasErasedSince(db, profile, size));
  const recordUnlessStale = async (journal: Journal) =>
    (await Promise.all(checkErasures(journal))).includes(true)
      ? undefined
      : recordPacket(journal, compiled, policyHash());
  return {
    items: compiled.draft.items,
    receipt: compiled.draft.receipt,
    async record() {
      // An erasure finds the inheriting profiles by their heads. It would miss one whose first write is this packet.
      if (isNewHeir) await services.ledger.createHead(caller.profile);
      const ahead = { ...prefetchForPacket(compiled, checkErasures), readEarlier: textsRead };
      const packet = await services.ledger.write(caller, recordUnlessStale, ahead);
      if (packet) return packet;
      if (attempt < MAX_ATTEMPTS) return (await draftPacket(services, caller, input, attempt + 1)).record();
      throw new DocketError('conflict', 'Data of this profile was erased each time that the packet was built', {
        hint: 'Try again when the erasures have finished.',
      });
    },
  };
}

/**
 * Compiles a task. It also returns the ledger sizes of the profile and of those it inherits from, as they were before the
 * sources read anything. An erasure after those entries may affect the packet. `textsRead` has the texts that were
 * read in the same transaction as the profile's size, so that recording the packet need not look them up again.
 */
async function compileTask({ config, ledger, sources }: ContextServices, caller: Caller, input: TaskFields) {
  const { profile } = caller;
  const sizeOf = async (name: string) =>
    [name, await ledger.readTogether(name, ({ db }) => ledgerSizeOf(db, name))] as const;
  const { parent: parentId } = input;
  // A parent packet is read before the sources' transaction, so the size must be read before that too.
  const sizesBefore = parentId === undefined ? [] : [await sizeOf(profile)];
  const parent = parentId === undefined ? undefined : await ledger.read(profile, (view) => readParent(view, parentId));
  const profileServices = await ledger.servicesOf(profile);
  return withSessionProject(ledger, profile, input.sessionId ?? caller.sessionId, async (session) => {
    const plan = await planTask(input, config, caller, profileServices, { parent, session });
    // These reads share the transaction of the sources' first reads, and so need no round trip of their own.
    const [snapshot, inheritedSizes, , compiled] = await Promise.all([
      ledger.readTogether(profile, async ({ db, textsRead }) => ({ size: await ledgerSizeOf(db, profile), textsRead })),
      Promise.all(inheritedBy(profile, config).map(sizeOf)),
      session.confirm(),
      compile(plan, [...sources, taskInputsSource(input, parent)], caller, ledger),
    ]);
    return {
      compiled,
      policyHash: plan.policyHash,
      ledgerSizes: [...sizesBefore, ...inheritedSizes, [profile, snapshot.size] as const],
      textsRead: snapshot.textsRead,
      isNewHeir: snapshot.size === 0 && inheritedSizes.length > 0,
    };
  });
}
