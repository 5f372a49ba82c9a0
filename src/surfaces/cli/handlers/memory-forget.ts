import { plural, shortId } from '../../../base/index.ts';
import type { Forgotten } from '../../../index.ts';
import { withClient } from '../client.ts';
import { type ConfirmOptions, previewThenRun } from '../confirm.ts';
import { table } from '../output.ts';

function describeForgotten({ items, messages, matches, blocks, documents, dryRun }: Forgotten): string[] {
  const shortened = (id: string) => id.replace(/^(\w{8})\w+/, '$1');
  return [
    ...(dryRun
      ? table(matches.map(({ id, text }) => [id.includes(':') ? 'message' : 'item', shortened(id), text]))
      : []),
    `${dryRun ? 'To erase' : 'Erased'}: ${plural(items.length, 'item')} and ${plural(messages.length, 'message')}, with the packets that held them.`,
    ...blocks.map(
      (name) => `The block ${name} mentions it, or once did, and is kept. To erase it: docket erase block ${name}`,
    ),
    ...documents.map(
      ({ id, name }) =>
        `The document ${name} mentions it, or once did, and is kept. To erase it: docket erase document ${shortId(id)}`,
    ),
  ];
}

export async function forget(options: ConfirmOptions, words: string[]): Promise<void> {
  await withClient(options, ({ memory }) =>
    previewThenRun<Forgotten>(options, 'Erase this permanently?', describeForgotten, (preview) =>
      memory.forget({ about: words.join(' '), dryRun: !preview }),
    ),
  );
}
