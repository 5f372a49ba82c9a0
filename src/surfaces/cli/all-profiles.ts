import type { DocketClient } from '../../index.ts';
import { inEveryProfile, withClient } from './client.ts';
import { type GlobalOptions, print } from './output.ts';

export interface AllProfilesOptions extends GlobalOptions {
  allProfiles?: boolean;
}

/**
 * Prints the result of `read` for the profile, or for every profile with --all-profiles. A profile whose result is
 * undefined is skipped.
 */
export async function printForProfiles<Result extends object>(
  options: AllProfilesOptions,
  read: (client: DocketClient) => Promise<Result | undefined>,
  describe: (result: Result) => string[],
): Promise<Result[]> {
  if (!options.allProfiles) {
    const result = await withClient(options, read);
    if (result) print(options, result, describe);
    return result ? [result] : [];
  }
  const all = (await inEveryProfile(options, read)).flatMap(({ profile, result }) =>
    result ? { profile, ...result } : [],
  );
  print(options, all, () =>
    all.flatMap((one) => [`Profile ${one.profile}`, ...describe(one).map((line) => `  ${line}`.trimEnd())]),
  );
  return all;
}
