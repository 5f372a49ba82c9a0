import { type Caller, lowestTrust } from '../base/index.ts';
import { fit } from './fit.ts';
import { type PacketDraft, packetHash } from './packet.ts';
import { itemsOf, receiptOf } from './receipt.ts';
import { render } from './render.ts';
import type { Plan } from './resolve-task.ts';
import { gatherSections } from './sections.ts';
import { Selection } from './selection.ts';
import type { Source } from './source.ts';

export interface Compiled {
  draft: PacketDraft;
  /** What lineage should find the packet by. */
  references: string[];
}

/** From a task to a packet: sources, policy, budget, text, receipt. */
export async function compile(plan: Plan, sources: readonly Source[], caller: Caller, now: number): Promise<Compiled> {
  const { task, project, redact, counter } = plan;
  const sections = await gatherSections(sources, { task, caller, now, project, redact, countTokens: counter.count });
  const selections = sections.map((section) => {
    const admitted = section.offer.candidates.filter(({ localOnly }) => task.local || !localOnly);
    return new Selection(section, admitted, plan);
  });

  const rendering = fit(selections, task, () => render(selections, plan, caller.role === 'owner' ? 'owner' : 'agent'));
  const parts = rendering.shown.map(({ part }) => part);
  const items = itemsOf(rendering, plan);
  const receipt = receiptOf(rendering, items, selections, plan);

  const hashed = {
    taskType: task.type,
    privacy: task.privacy,
    policy: { remoteAllowed: task.privacy === 'remote_allowed', redactions: receipt.redactions.length },
    parts,
  };
  const { text, tokens } = rendering;
  const trust = lowestTrust(parts.map((part) => part.trust));
  return {
    draft: {
      hash: packetHash(hashed),
      parentId: null,
      taskId: task.id,
      ...hashed,
      trust,
      tokens,
      text,
      items,
      receipt,
      task,
    },
    references: [
      ...rendering.shown.flatMap(({ candidate }) => candidate?.references ?? []),
      ...receipt.redactions.map(({ fingerprint }) => `secret:${fingerprint}`),
    ],
  };
}
