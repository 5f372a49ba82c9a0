import { formatNumber, plural, shortId, sum } from '../../base/index.ts';
import { NO_BUDGET, shownPathOf } from '../../context/index.ts';
import type { Exclusion, Packet, PacketItem } from '../../index.ts';
import { describeFolders } from './folder-tokens.ts';
import { titled } from './output.ts';

type Withheld = NonNullable<Packet['receipt']['withheld']>;

export function summaryOf({ id, items, tokens, task, policy, receipt }: Packet): string {
  const files = new Set(items.flatMap((item) => shownPathOf(item) ?? [])).size;
  const estimate = receipt.estimated ? ` (estimate: o200k_base + ${Math.round((receipt.margin ?? 0) * 100)}%)` : '';
  const { withheld = [], wouldMask, wouldWithhold = [] } = receipt;
  const countOf = (parts: Withheld) =>
    plural(
      sum(parts, ({ count }) => count),
      'part',
    );
  const budget = task.maxTokens === NO_BUDGET ? '' : ` of ${formatNumber(task.maxTokens)}`;
  return [
    `${plural(items.length, 'item')}${files > 0 ? ` from ${plural(files, 'file')}` : ''}`,
    `${formatNumber(tokens)}${budget} tokens${estimate}`,
    wouldMask ? `${plural(wouldMask.length, 'secret')} sent in clear` : `${plural(policy.redactions, 'secret')} masked`,
    ...(withheld.length > 0 ? [`${countOf(withheld)} withheld`] : []),
    ...(wouldWithhold.length > 0 ? [`${countOf(wouldWithhold)} of restricted files sent`] : []),
    `${formatNumber(sum(Object.values(receipt.leftOut), (count) => count))} left out`,
    `packet ${shortId(id)}`,
  ].join(' · ');
}

export function locationOf({
  kind,
  path,
  id,
  name,
  heading,
  page,
  startLine,
  endLine,
}: PacketItem | Exclusion): string {
  if (kind === 'document' && path === undefined)
    return [name ?? `document ${id}`, heading, page && `page ${page}`].filter(Boolean).join(' · ');
  if (path === undefined) return id === undefined ? kind : `${kind} ${id}`;
  if (startLine !== undefined) return `${path}:${startLine}-${endLine}`;
  return kind === 'code' ? path : `${path} (${kind})`;
}

const partsOf = (signals: NonNullable<PacketItem['signals']>): string =>
  Object.entries(signals)
    .map(([name, part = 0]) => `${name} ${part.toFixed(2)}`)
    .join(', ');

export const itemRow = (item: PacketItem): string[] => [
  locationOf(item),
  plural(item.tokens, 'token'),
  item.score.toFixed(2),
  item.signals ? `${item.reason} (${partsOf(item.signals)})` : item.reason,
];

export const exclusionRow = (exclusion: Exclusion): string[] => [
  locationOf(exclusion),
  exclusion.reason,
  exclusion.score?.toFixed(2) ?? '',
  exclusion.detail ?? '',
];

const secretRows = (secrets: Packet['receipt']['redactions'] = []): string[][] =>
  secrets.map(({ kind, fingerprint, count }) => [kind, fingerprint, plural(count, 'place')]);

const withheldRows = (parts: Withheld = []): string[][] =>
  parts.map(({ path, reason, part, count }) => [path ?? '(path not kept)', reason, plural(count, part)]);

export function describeReceipt(packet: Packet): string[] {
  const { sections, excluded, leftOut, redactions, notes, unmatched = [] } = packet.receipt;
  return [
    summaryOf(packet),
    `task ${packet.taskId} · ${packet.taskType} · ${packet.privacy} · hash ${packet.hash}`,
    ...notes,
    ...(unmatched.length > 0 ? [`Words that occur nowhere in scope: ${unmatched.join(', ')}`] : []),
    ...titled(
      'Sections',
      sections.map(({ name, tokens }) => [name, plural(tokens, 'token')]),
    ),
    ...describeFolders(packet),
    ...titled('In', packet.items.map(itemRow)),
    ...titled('Left out: the best candidates and some examples', excluded.map(exclusionRow)),
    ...titled(
      'Left out: totals',
      Object.entries(leftOut).map(([reason, count]) => [reason, formatNumber(count)]),
    ),
    ...titled('Masked', secretRows(redactions)),
    ...titled('Withheld', withheldRows(packet.receipt.withheld)),
    ...titled('Sent in clear, and would be masked', secretRows(packet.receipt.wouldMask)),
    ...titled('Sent, and would be withheld', withheldRows(packet.receipt.wouldWithhold)),
  ];
}
