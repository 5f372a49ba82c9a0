import { DocketError } from '../../base/index.ts';

/** Parses the values of `--meta`. Each stays a string, so that a postcode keeps its leading zeros. */
export function metadataOf(pairs: readonly string[] | undefined): Record<string, string> | undefined {
  const entries = pairs?.map((pair) => {
    const at = pair.indexOf('=');
    if (at < 1) throw new DocketError('invalid_input', `--meta must be NAME=VALUE, not "${pair}"`);
    return [pair.slice(0, at), pair.slice(at + 1)];
  });
  return entries && Object.fromEntries(entries);
}
