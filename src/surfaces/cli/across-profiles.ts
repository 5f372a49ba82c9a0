import type { DocketClient } from '../../index.ts';
import { inEveryProfile, withClient } from './client.ts';
import { type GlobalOptions, print } from './output.ts';

export interface AcrossOptions extends GlobalOptions {
  allProfiles?: boolean;
}

/** Prints what `read` gives for the profile, or with --all-profiles for each. Where it gives undefined, that profile is left out. */
export async function printAcross<Result extends object>(
  options: AcrossOptions,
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
