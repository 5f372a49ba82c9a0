import * as z from 'zod';
import { type Config, DocketError, sha256, shortId } from '../base/index.ts';
import type { Journal, View } from '../ledger/index.ts';
import {
  type CommitRow,
  commitSchema,
  planRevocation,
  reject,
  resolveItem,
  storedTargets,
  submit,
} from '../memory/index.ts';
import { withDescendants } from './erasure-plan.ts';
import { commitsAfter, packetRows } from './impact.ts';

export const revocationSchema = z.object({
  plan: z.string().describe('A hash of the plan. Pass it as `expectPlan` to do exactly what a dry run showed'),
  commit: commitSchema.describe('The commit that undoes the item and everything derived from it'),
  rejected: z.array(z.string()).describe('The derived commits that were waiting for review, and are now rejected'),
  kept: z
    .array(z.string())
    .describe('The derived blocks and items that are kept, because an owner has edited them since'),
});
export type Revocation = z.infer<typeof revocationSchema>;

interface RevocationRequest {
  id: string;
  dryRun: boolean;
  expectPlan?: string | undefined;
}

/** Rolls back an item and everything that descends from it, in one commit. */
export async function revoke(
  journal: Journal,
  config: Config,
  { id, dryRun, expectPlan }: RevocationRequest,
): Promise<Revocation> {
  const item = await resolveItem(journal, id);
  const { targets, commits } = await descendantsOf(journal, item);
  const { proposal, kept } = await planRevocation(
    journal,
    { targets, commits: new Set(commits.keys()) },
    `Revoke ${shortId(item)}`,
  );
  const rejected = [...commits.values()].filter(({ status }) => status === 'quarantined').map((commit) => commit.id);
  const plan = sha256(
    JSON.stringify([rejected, proposal.changes.map(({ before, restores }) => [before?.id, restores])]),
  ).slice(0, 16);
  if (expectPlan !== undefined && expectPlan !== plan)
    throw new DocketError('conflict', 'Memory has changed since that plan was made', {
      hint: 'Look at the plan again.',
    });
  if (!dryRun) for (const waiting of rejected) await reject(journal, waiting);
  return { plan, commit: await submit(journal, config, proposal, { dryRun }), rejected, kept };
}

/**
 * Finds everything that descends from an item: the items derived from it, the commits that agents made after seeing any
 * of those, and so on until nothing new is found.
 */
async function descendantsOf(
  view: View,
  item: string,
): Promise<{ targets: Set<string>; commits: Map<string, CommitRow> }> {
  const stored = await storedTargets(view);
  const commits = new Map<string, CommitRow>();
  let targets = withDescendants([item], stored);
  for (let known = -1; known < commits.size + targets.size; ) {
    known = commits.size + targets.size;
    const references = [
      ...[...targets].map((target) => `memory:${target}`),
      ...[...commits.keys()].map((commit) => `commit:${commit}`),
    ];
    for (const commit of await commitsAfter(view, await packetRows(view, references))) commits.set(commit.id, commit);
    const created = stored
      .filter(({ target, commits: [first = ''] }) => commits.has(first) && !target.startsWith('block:'))
      .map(({ target }) => target);
    const derived = [...withDescendants(created, stored)].filter((target) => !created.includes(target));
    targets = withDescendants([...targets, ...derived], stored);
  }
  return { targets, commits };
}
