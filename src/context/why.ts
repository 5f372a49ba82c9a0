import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, posix, relative } from 'node:path';
import * as z from 'zod';
import { type Caller, normalisePath, o200k } from '../base/index.ts';
import type { ProfileServices } from '../ledger/index.ts';
import { type Packet, packetSchema, shownPathOf } from './packet.ts';
import { projectPolicy } from './resolve-task.ts';
import type { PathVerdict, Source } from './source.ts';

export const explanationSchema = z.object({
  path: z.string(),
  included: z.boolean(),
  reason: z.string().describe('"included", or the reason code for leaving the path out'),
  detail: z.string(),
  afresh: z
    .boolean()
    .describe(
      'True if the receipt does not list the path, so that the rules were applied to the files as they are now',
    ),
  items: packetSchema.shape.items,
  excluded: packetSchema.shape.receipt.shape.excluded,
});
export type Explanation = z.infer<typeof explanationSchema>;

interface ExplainRequest {
  sources: readonly Source[];
  caller: Caller;
  profileServices: ProfileServices;
  now: number;
}

export async function explainPath(packet: Packet, given: string, inquiry: ExplainRequest): Promise<Explanation> {
  const path = relativePath(given, packet.task.project);
  const items = packet.items.filter((item) => item.path === path);
  const excluded = packet.receipt.excluded.filter((exclusion) => exclusion.path === path);
  const shown = items.find(shownPathOf);
  const known = { path, items, excluded, included: shown !== undefined, afresh: false };
  if (shown) return { ...known, reason: 'included', detail: shown.reason };
  if (items[0]) return { ...known, reason: 'related', detail: `the packet only points to it: ${items[0].reason}` };
  if (excluded[0]) return { ...known, reason: excluded[0].reason, detail: excluded[0].detail ?? '' };
  return { ...known, ...(await applyRules(packet, path, inquiry)), afresh: true };
}

function relativePath(given: string, project: string | null): string {
  if (!isAbsolute(given) || !project) return normalisePath(posix.normalize(normalisePath(given)));
  const direct = relative(project, given);
  // A path that seems to be outside the project is tried again with its symbolic links resolved, as those in the
  // project's path already are.
  return normalisePath(direct.startsWith('..') && existsSync(given) ? relative(project, realpathSync(given)) : direct);
}

async function applyRules(
  { task, receipt }: Packet,
  path: string,
  { sources, caller, profileServices, now }: ExplainRequest,
): Promise<PathVerdict> {
  if (task.project === null) return { reason: 'no_project', detail: 'the task named no project' };
  if (!existsSync(task.project)) return { reason: 'not_found', detail: "the project's folder is gone" };
  const { project, redact, tighten } = await projectPolicy(task.project, profileServices);
  for (const source of sources) {
    const verdict = await source.explain?.(
      { task, caller, now, project, redact, tighten, countTokens: o200k.count },
      path,
    );
    if (verdict === 'offered') {
      return receipt.leftOut.item_limit
        ? { reason: 'item_limit', detail: 'it matches, but better matches reached the item limit' }
        : { reason: 'budget', detail: 'it matches, but better matches took the budget' };
    }
    if (verdict) return verdict;
  }
  return { reason: 'not_found', detail: 'there is no such file in the project' };
}
