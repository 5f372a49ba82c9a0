import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { firstLine, formatNumber, shortId, splitLines } from '../../../base/index.ts';
import type { Explanation, PacketComparison, PacketItem } from '../../../index.ts';
import { withClient } from '../client.ts';
import { describeReceipt, exclusionRow, itemRow } from '../describe-packet.ts';
import { type GlobalOptions, type PageOptions, print, printPage, table, titled, toSeconds } from '../output.ts';

export async function listPackets(options: PageOptions & { taskId?: string; type?: string }): Promise<void> {
  const { taskId, type: taskType, limit, cursor } = options;
  const page = await withClient(options, ({ context }) => context.list({ taskId, taskType, limit, cursor }));
  printPage(options, page, ['PACKET', 'BUILT', 'TASK', 'TYPE', 'TOKENS', 'SUMMARY'], (packet) => [
    shortId(packet.id),
    toSeconds(packet.createdAt),
    packet.taskId,
    packet.taskType,
    formatNumber(packet.tokens),
    packet.summary,
  ]);
}

export async function showPacket(options: GlobalOptions & { receipt?: boolean }, id: string): Promise<void> {
  const { packet, calls } = await withClient(options, async ({ context }) => {
    const found = await context.get(id);
    return { packet: found, calls: options.receipt ? await context.calls(found.id) : [] };
  });
  const callRows = calls.map(({ createdAt, model, status, problem, text }) => [
    toSeconds(createdAt),
    model,
    status,
    firstLine(problem ?? text.trim(), 100),
  ]);
  if (options.json || options.receipt)
    print(options, packet, () => [...describeReceipt(packet), ...titled('Model calls', callRows)]);
  else process.stdout.write(packet.text);
}

export async function explainPath(options: GlobalOptions, id: string, path: string): Promise<void> {
  const explanation = await withClient(options, async ({ context }) => {
    const fromRoot = await context.why(id, path);
    // In a subfolder, users type paths relative to that folder, so try that interpretation too.
    return fromRoot.reason === 'not_found' && existsSync(path) ? context.why(id, resolve(path)) : fromRoot;
  });
  print(options, explanation, describeExplanation);
}

export async function diffPackets(
  options: GlobalOptions & { patch?: boolean },
  from: string,
  to: string,
): Promise<void> {
  const comparison = await withClient(options, ({ context }) => context.diff(from, to));
  print(options, comparison, ({ patch }) => [
    ...describeComparison(comparison),
    ...splitLines(options.patch ? patch : ''),
  ]);
}

function describeExplanation({ path, included, reason, detail, afresh, items, excluded }: Explanation): string[] {
  const rows = table(
    [...items.map((item) => ['in', ...itemRow(item)]), ...excluded.map((out) => ['out', ...exclusionRow(out)])],
    '  ',
  );
  if (included) return [`${path} is in the packet.`, ...rows];
  return [
    `${path} is not in the packet (${reason}): ${detail}.`,
    ...(excluded.length > 1 ? rows : []),
    ...(afresh
      ? ['The receipt does not list it, so the rules were applied again, to the current files and config.']
      : []),
  ];
}

function describeComparison({ from, to, same, settings, added, removed, changed }: PacketComparison): string[] {
  const marked = (mark: string, items: PacketItem[]) => items.map((item) => [mark, ...itemRow(item)]);
  const tokens = `${formatNumber(from.tokens)} → ${formatNumber(to.tokens)} tokens`;
  return [
    `${shortId(from.id)} → ${shortId(to.id)}: ${same ? 'the same text and policy' : tokens}`,
    ...settings.map((setting) => `${setting.name}: ${setting.from} → ${setting.to}`),
    ...table([...marked('-', removed), ...marked('+', added), ...marked('~', changed)]),
  ];
}
