import { firstLine, formatNumber, shortId, splitLines } from '../../../base/index.ts';
import type { MemoryItem, Tier } from '../../../index.ts';
import { withClient } from '../client.ts';
import { authorOf } from '../describe-commit.ts';
import { metadataOf } from '../metadata.ts';
import { type PageOptions, print, printPage, printStatus, table } from '../output.ts';

interface ReadOptions extends PageOptions {
  asOf?: string;
  tier?: Tier;
  namespace?: string;
  tag?: string[];
  meta?: string[];
  since?: string;
  until?: string;
  validAt?: string;
  past?: boolean;
}

const filterOf = ({ tier, namespace, tag, meta, since, until, validAt, limit }: ReadOptions) => ({
  tier,
  namespace,
  tags: tag,
  metadata: metadataOf(meta),
  since,
  until,
  validAt,
  limit,
});

const rowOf = ({ id, tier, updatedAt, key, content, validUntil }: MemoryItem): string[] => [
  shortId(id),
  tier,
  updatedAt.slice(0, 10),
  key ?? '',
  (validUntil ? `(until ${validUntil.slice(0, 10)}) ` : '') + firstLine(content.replace(/\s+/g, ' '), 100),
];

export async function listItems(options: ReadOptions): Promise<void> {
  const { asOf, cursor } = options;
  const page = await withClient(options, ({ memory }) => memory.items({ ...filterOf(options), asOf, cursor }));
  printPage(options, page, ['ITEM', 'TIER', 'WRITTEN', 'KEY', 'CONTENT'], rowOf);
}

export async function searchItems(options: ReadOptions, words: string[]): Promise<void> {
  const matches = await withClient(options, ({ memory }) =>
    memory.search(words.join(' '), { ...filterOf(options), past: options.past }),
  );
  print(options, matches, () => table(matches.map((match) => [match.score.toFixed(2), ...rowOf(match)])));
  if (matches.length === 0) printStatus('No item matches.');
}

export async function printItem(options: ReadOptions, id: string): Promise<void> {
  const item = await withClient(options, ({ memory }) => memory.item(id, { asOf: options.asOf }));
  const { content, provenance, tags, metadata, ...fields } = item;
  const rows = Object.entries({
    ...fields,
    tags: tags.join(', '),
    metadata: Object.entries(metadata)
      .map((pair) => pair.join('='))
      .join(', '),
    author: authorOf(provenance),
    commit: provenance.commitId,
  });
  print(options, item, () => [
    ...table(rows.flatMap(([name, value]) => (value === null || value === '' ? [] : [[name, String(value)]]))),
    '',
    ...splitLines(content),
  ]);
}

export async function listBlocks(options: ReadOptions): Promise<void> {
  print(options, await withClient(options, ({ memory }) => memory.blocks({ asOf: options.asOf })), (blocks) =>
    table([
      ['BLOCK', 'VERSION', 'TOKENS', 'INHERITS FROM', 'CONTENT'],
      ...blocks.map(({ name, version, tokens, budget, inherited, content }) => [
        name,
        String(version),
        `${formatNumber(tokens)} of ${formatNumber(budget)}`,
        inherited.map(({ profile }) => profile).join(', '),
        firstLine(content.replace(/\s+/g, ' '), 60),
      ]),
    ]),
  );
}

export async function printBlock(options: ReadOptions, name: string): Promise<void> {
  const block = await withClient(options, ({ memory }) => memory.block(name, { asOf: options.asOf }));
  print(options, block, ({ content }) => splitLines(content));
  const inherited = block.inherited.map(({ profile }) => ` · also inherited from ${profile}`).join('');
  printStatus(
    `version ${block.version} · ${formatNumber(block.tokens)} of ${formatNumber(block.budget)} tokens${inherited}`,
  );
}
