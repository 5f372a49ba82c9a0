import { firstLine, shortId } from '../../../base/index.ts';
import { type AllProfilesOptions, printForProfiles } from '../all-profiles.ts';
import { withClient } from '../client.ts';
import { type GlobalOptions, print, printStatus, table, toSeconds } from '../output.ts';

export async function place(options: GlobalOptions, reason: string): Promise<void> {
  print(options, await withClient(options, ({ holds }) => holds.place({ reason })), ({ id }) => [
    `Placed hold ${shortId(id)}. Nothing in this profile is erased until it is lifted.`,
  ]);
}

export async function list(options: AllProfilesOptions): Promise<void> {
  const found = await printForProfiles(
    options,
    async ({ holds }) => {
      const items = await holds.list();
      return items.length > 0 || (options.json && !options.allProfiles) ? { items } : undefined;
    },
    ({ items }) =>
      table([
        ['HOLD', 'PLACED', 'BY', 'LIFTED', 'REASON'],
        ...items.map(({ id, placedAt, actor, liftedAt, reason }) => [
          shortId(id),
          toSeconds(placedAt),
          actor,
          liftedAt ? toSeconds(liftedAt) : 'in force',
          firstLine(reason, 80),
        ]),
      ]),
  );
  if (found.length === 0 && !options.json) printStatus('There are no holds.');
}

export async function lift(options: GlobalOptions, id: string): Promise<void> {
  print(options, await withClient(options, ({ holds }) => holds.lift(id)), (hold) => [
    `Lifted hold ${shortId(hold.id)}.`,
  ]);
}
