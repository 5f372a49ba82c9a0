import { type Caller, DocketError, lowestTrust, type Project, prefixBetween, shortenQuery } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import { fit } from './fit.ts';
import { type PacketDraft, type PacketItem, packetHash, type Receipt } from './packet.ts';
import { itemsOf, receiptOf } from './receipt.ts';
import { render } from './render.ts';
import type { TaskPlan } from './resolve-task.ts';
import { gatherSections } from './sections.ts';
import { Selection } from './selection.ts';
import type { Source } from './source.ts';
import { trustOfTask } from './task-inputs.ts';

export interface CompiledPacket {
  draft: PacketDraft;
  /** The names under which `lineage.impact` finds the packet, such as `file:PATH`. */
  references: string[];
  /** The packet and any reply to it must not be sent to a remote model. */
  localOnly: boolean;
  /** The number of the parent packet's parts that come before the draft's own parts. */
  continues?: number;
}

/**
 * Compiles a task to a packet. It asks the sources for candidates, applies the policy, fits the budget, and renders the
 * text and the receipt.
 */
export async function compile(
  given: TaskPlan,
  sources: readonly Source[],
  caller: Caller,
  { clock, textFunctions }: Pick<Ledger, 'clock' | 'textFunctions'>,
): Promise<CompiledPacket> {
  const { task, project, sessionProject, redact, tighten, counter } = given;
  // A pasted log that exceeds the budget by itself will be refused, so the sources are not asked to search for its
  // words.
  const isOverBudget = shortenQuery(task.summary) !== task.summary && counter.count(task.summary) > task.maxTokens;
  const sections = await gatherSections(isOverBudget ? [] : sources, {
    task,
    caller,
    now: clock(),
    project,
    sessionProject,
    redact,
    tighten,
    countTokens: counter.count,
  });
  // Redaction and token counts are cached, because fitting, rendering and the receipt all process the same texts.
  // A redactor belongs to one profile, so profiles share no results. A text with a secret is not kept after the build.
  const plan = {
    ...given,
    redact: textFunctions.memoize(redact, redact, ({ findings }) => findings.length === 0),
    counter: { ...counter, count: textFunctions.memoize(redact, counter.count) },
  };
  const covered = new Set<string | undefined>();
  const selections = sections.map((section) => {
    const admitted = section.offer.candidates.filter(({ localOnly }) => task.local || !localOnly);
    return new Selection(section, admitted, plan, covered);
  });

  const rendering = fit(selections, task, () => render(selections, plan, trustOfTask(caller)));
  const parts = rendering.shown.map(({ part }) => part);
  const items = itemsOf(rendering, plan);
  const receipt = receiptOf(rendering, items, selections, plan);

  assertNotRefused(plan, items, receipt);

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
      parentId: plan.parent?.id ?? null,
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
      ...withPathsFromTop(
        rendering.shown.flatMap(({ candidate }) => candidate?.references ?? []),
        project,
      ),
      ...receipt.redactions.map(({ fingerprint }) => `secret:${fingerprint}`),
    ],
    localOnly: plan.isLocalByPolicy || receipt.localOnly,
  };
}

/**
 * Adds each file's path from the repository's root. A user who traces a file cannot know in which subfolder each packet
 * was built.
 */
function withPathsFromTop(references: string[], project: Project | undefined): string[] {
  const prefix = project?.repository ? prefixBetween(project.repository, project.root) : '';
  const files = prefix ? references.filter((reference) => reference.startsWith('file:')) : [];
  return [...references, ...files.map((reference) => `file:${prefix}${reference.slice('file:'.length)}`)];
}

/**
 * Throws if the task only names files and the policy has removed them all. The empty packet would otherwise look like a
 * result.
 */
function assertNotRefused({ task }: TaskPlan, items: readonly PacketItem[], { excluded }: Receipt): void {
  const restricted = excluded.find(({ named, reason }) => named && ['forbidden_path', 'local_only'].includes(reason));
  if (!restricted || task.summary || items.some(({ path, kind }) => path || kind === 'tree')) return;
  throw new DocketError(
    'forbidden',
    `Nothing that the task names may be shown. ${restricted.path}: ${restricted.detail}`,
  );
}
