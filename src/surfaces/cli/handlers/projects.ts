import { plural } from '../../../base/index.ts';
import { withClient } from '../client.ts';
import { type GlobalOptions, print, printStatus, table } from '../output.ts';

export async function list(options: GlobalOptions): Promise<void> {
  const stored = await withClient(options, ({ projects }) => projects.list());
  const rows = stored.map(({ identity, items, sessions, folder }) => [
    identity,
    String(items),
    String(sessions),
    folder ?? 'gone',
  ]);
  print(options, stored, () => (rows.length > 0 ? table([['PROJECT', 'ITEMS', 'SESSIONS', 'FOLDER'], ...rows]) : []));
  if (stored.length === 0) printStatus('No project has memory or sessions yet.');
  if (stored.some(({ folder }) => folder === null))
    printStatus('If a project that is gone has only moved, run `docket project adopt PROJECT` in its new folder.');
}

export async function adopt(options: GlobalOptions & { project?: string }, from: string): Promise<void> {
  const adopted = await withClient(options, ({ projects }) =>
    projects.adopt(from, { project: options.project ?? '.' }),
  );
  print(options, adopted, ({ items, sessions, folder }) => [
    `${plural(items, 'item')} and ${plural(sessions, 'session')} now belong to ${folder}.`,
  ]);
}
