import { type Caller, type Config, genAiSpan, inSpan, openProjectIfLocal, PACKET_ID } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import { compile } from './compile.ts';
import type { Packet } from './packet.ts';
import { prefetchForPacket, recordPacket } from './packet-store.ts';
import { planTask } from './resolve-task.ts';
import type { Source } from './source.ts';
import type { TaskFields } from './task.ts';
import { readParent, taskInputsSource } from './task-inputs.ts';

export interface ContextServices {
  config: Config;
  ledger: Ledger;
  sources: readonly Source[];
}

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
 */
export async function draftPacket(
  { config, ledger, sources }: ContextServices,
  caller: Caller,
  input: TaskFields,
): Promise<Pick<Packet, 'items' | 'receipt'> & { record(): Promise<Packet> }> {
  const { parent: parentId } = input;
  const parent =
    parentId === undefined ? undefined : await ledger.read(caller.profile, (view) => readParent(view, parentId));
  const ofSession = await projectOfSession(ledger, caller, input.sessionId ?? caller.sessionId);
  const plan = await planTask(input, config, caller, await ledger.servicesOf(caller.profile), { parent, ofSession });
  const compiled = await compile(plan, [...sources, taskInputsSource(input, parent)], caller, ledger.clock());
  return {
    items: compiled.draft.items,
    receipt: compiled.draft.receipt,
    record: () =>
      ledger.write(
        caller,
        (journal) => recordPacket(journal, compiled, plan.policyHash()),
        prefetchForPacket(compiled),
      ),
  };
}

async function projectOfSession(ledger: Ledger, { profile }: Caller, id: string | null) {
  if (id === null) return undefined;
  const project = await ledger.read(profile, (view) => view.lookups.projectOfSession(view, id));
  return openProjectIfLocal(project && ledger.projects.folderOf(project));
}
