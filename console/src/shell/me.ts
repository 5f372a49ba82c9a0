import { createContext, use } from 'react';
import type { Me } from '../api/types.ts';

export const MeContext = createContext<Me | undefined>(undefined);

/** Returns what a role may do. These flags only hide controls; the server enforces the permissions. */
const abilitiesOf = ({ role }: Me) => ({
  isOwner: role === 'owner',
  canWrite: role !== 'auditor',
  /** The signed-in key may read calls, runs, approvals, statistics and the ledger. */
  canInspect: role !== 'agent',
  /** The signed-in key may run jobs, edit blocks and add documents. */
  canManage: role === 'owner' || role === 'system',
  canSeeAdministration: role === 'owner' || role === 'auditor',
});

export type Ability = keyof ReturnType<typeof abilitiesOf>;

export function useMe() {
  const me = use(MeContext);
  if (!me) throw new Error('Nobody is signed in');
  return { ...me, ...abilitiesOf(me) };
}
