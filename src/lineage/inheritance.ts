import { type Config, inheritedBy } from '../base/index.ts';
import { packetsHolding } from '../context/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import { profileHeads } from '../ledger/index.ts';
import type { ErasurePlan, ErasureSelector } from './erasure-plan.ts';

/** Returns the profiles that inherit from `parent`. Their packets may contain its memory or documents. */
export async function inheritingProfiles(ledger: Ledger, config: Config, parent: string): Promise<string[]> {
  if (!Object.values(config.memory.inherit).includes(parent)) return [];
  const all = await ledger.store.read((db) => profileHeads(db));
  return all.map(({ profile }) => profile).filter((profile) => inheritedBy(profile, config).includes(parent));
}

/**
 * Selects the packets of an inheriting profile that contain something that the plan erases, or returns undefined if
 * there are none. Blocks have the same names in every profile, so the commit id is used to distinguish an inherited
 * block from the profile's own.
 */
export async function selectAffectedPackets(
  view: View,
  { targets, commits, documents }: ErasurePlan,
): Promise<ErasureSelector | undefined> {
  const holding = (kind: string, ids: string[]) =>
    packetsHolding(
      view,
      ids.map((id) => `${kind}:${id}`),
    );
  const [byName, byCommit] = [await holding('memory', targets), await holding('commit', commits)];
  const holders = new Set([
    ...[...byName].filter((seq) => byCommit.has(seq)),
    ...(await holding('document', documents)),
  ]);
  return holders.size > 0 ? { packet: ({ seq }) => holders.has(seq) } : undefined;
}
