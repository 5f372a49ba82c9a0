import { firstLine, formatNumber, plural, shortId } from '../../../base/index.ts';
import type { DocketClient, Erasable, Revocation, Stats } from '../../../index.ts';
import { type AllProfilesOptions, printForProfiles } from '../all-profiles.ts';
import { withClient } from '../client.ts';
import { type ConfirmOptions, previewThenRun } from '../confirm.ts';
import { describeCommit } from '../describe-commit.ts';
import { describeErasure } from '../describe-erasure.ts';
import { describeSpending } from '../describe-spending.ts';
import { type PeriodOptions, printStatus, table, titled, toSeconds } from '../output.ts';

export async function impact(options: AllProfilesOptions, target: string): Promise<void> {
  // With --all-profiles, a profile that never saw the target is skipped. That is normal for most profiles.
  const read = async ({ lineage }: DocketClient) => {
    if (!options.allProfiles) return lineage.impact(target);
    const found = await lineage
      .impact(target)
      .catch((error) => (error.code === 'not_found' ? undefined : Promise.reject(error)));
    return found?.packets.length ? found : undefined;
  };
  const impacts = await printForProfiles(options, read, ({ target, packets, calls, commits }) => [
    `${target} was in ${plural(packets.length, 'packet')}.`,
    ...titled(
      'Packets',
      packets.map(({ id, createdAt, actor, privacy, summary }) => [
        shortId(id),
        toSeconds(createdAt),
        actor,
        privacy,
        firstLine(summary, 80),
      ]),
    ),
    ...titled(
      'Model calls',
      calls.map(({ packetId, createdAt, model, remote, status, sentInClear }) => [
        shortId(packetId),
        toSeconds(createdAt),
        model,
        remote ? 'remote' : 'local',
        status,
        sentInClear ? `${plural(sentInClear, 'secret')} sent in clear` : '',
      ]),
    ),
    ...titled(
      'Memory written afterwards',
      commits.map(({ id, createdAt, actor, status, message }) => [
        shortId(id),
        toSeconds(createdAt),
        actor,
        status,
        firstLine(message, 80),
      ]),
    ),
  ]);
  if (options.json) return;
  if (impacts.length === 0) printStatus('It was in no packet of any profile.');
  else if (impacts.every((one) => one.total === 0 && one.target.startsWith('file:')))
    printStatus("A path must name one file, from the top of its repository or from the packet's project.");
}

export async function erase(options: ConfirmOptions, kind: Erasable, given: string): Promise<void> {
  await withClient(options, async (client) => {
    const id = await resolveLast(client, kind, given);
    if (id !== given && !options.json) printStatus(`That is ${kind} ${id}.`);
    await previewThenRun(options, 'Erase this permanently?', describeErasure, (preview) =>
      client.lineage.erase(kind, id, { dryRun: !preview }),
    );
  });
}

/** Resolves `last` to an id, because `last` may mean something else by the time the user has confirmed. */
async function resolveLast({ sessions, context, history }: DocketClient, kind: Erasable, id: string): Promise<string> {
  if (kind === 'message' && id.startsWith('last:')) return id.replace('last', (await sessions.get('last')).id);
  if (id !== 'last') return id;
  if (kind === 'session') return (await sessions.get(id)).id;
  if (kind === 'packet') return (await context.get(id)).id;
  return kind === 'run' ? (await history.get(id)).id : id;
}

export async function revoke(options: ConfirmOptions, item: string): Promise<void> {
  await withClient(options, ({ memory }) =>
    previewThenRun<Revocation>(options, 'Revoke this?', describeRevocation, (preview) =>
      memory.revoke(item, { dryRun: !preview, expectPlan: preview?.plan }),
    ),
  );
}

export async function stats(options: PeriodOptions & AllProfilesOptions): Promise<void> {
  const figures = ({ packets, tokens, redactions, calls, packs, packBytes }: Stats['totals']) =>
    [packets, tokens, redactions, calls, packs, packBytes].map(formatNumber);
  await printForProfiles(
    options,
    ({ lineage }) => lineage.stats({ since: options.since, until: options.until }),
    ({ days, totals, models, budgets, observed, sources, withheldFiles }) => [
      ...table([
        ['DAY', 'PACKETS', 'TOKENS', 'REDACTIONS', 'CALLS', 'PACKS', 'PACK BYTES'],
        ...days.map((day) => [day.date, ...figures(day)]),
        ['total', ...figures(totals)],
      ]),
      ...describeSpending({ totals, models, budgets }),
      ...(totals.wouldMask > 0
        ? ['', `In observe mode, ${plural(totals.wouldMask, 'secret')} went out in clear, counted for each request.`]
        : []),
      ...titled(
        'Forbidden and localOnly files that tools read',
        withheldFiles.map(({ path, reason, wentOut, packets }) => [
          path ?? '(path not kept)',
          reason,
          `${wentOut ? 'sent in' : 'withheld from'} ${plural(packets, 'request')}`,
        ]),
      ),
      ...titled(
        'Task types that still send raw prompts',
        observed.map(({ taskType, calls }) => [taskType, plural(calls, 'call')]),
      ),
      ...titled(
        'Most used sources',
        sources.map(({ source, uses }) => [formatNumber(uses), source]),
      ),
    ],
  );
}

const describeRevocation = ({ commit, rejected, kept }: Revocation): string[] => [
  ...describeCommit(commit).slice(2),
  ...titled(
    'Waiting commits that are rejected',
    rejected.map((id) => [shortId(id)]),
  ),
  ...titled(
    'Kept, because an owner has edited them since; look at them yourself',
    kept.map((target) => [target]),
  ),
];
