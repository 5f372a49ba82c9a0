import { plural, shortId } from '../../../base/index.ts';
import type { ImportResult } from '../../../index.ts';
import { assertNotDocument } from '../../../memory/index.ts';
import { withClient } from '../client.ts';
import { reportCommit, reportWaiting } from '../describe-commit.ts';
import { readFileOrStdin } from '../input.ts';
import { type GlobalOptions, print } from '../output.ts';

export async function init(options: GlobalOptions, file = 'USER.md'): Promise<void> {
  const { text } = await readFileOrStdin(file);
  reportCommit(options, await withClient(options, ({ memory }) => memory.init(text)));
}

export async function exportMemory(options: GlobalOptions): Promise<void> {
  process.stdout.write(await withClient(options, ({ memory }) => memory.export()));
}

export async function importMemory(
  options: GlobalOptions & { format?: ImportResult['format']; user?: string },
  file: string,
): Promise<void> {
  // The name is checked before the file is read. Otherwise a PDF or a DOCX would be refused as binary data, without the
  // hint to add it as a document.
  if (!options.format) assertNotDocument(file);
  const { text, name } = await readFileOrStdin(file);
  const result = await withClient(options, ({ memory }) =>
    memory.import(text, { name, format: options.format, user: options.user }),
  );
  print(options, result, ({ commits, skipped }) => [
    ...commits.map(({ id, status, changes }) => `commit ${shortId(id)} · ${status} · ${plural(changes, 'change')}`),
    ...(skipped > 0 ? [`${plural(skipped, 'entry was', 'entries were')} here already.`] : []),
    ...(commits.length + skipped === 0 ? ['There was nothing to import.'] : []),
  ]);
  reportWaiting(result.commits.filter(({ status }) => status === 'quarantined').map(({ id }) => id));
}
