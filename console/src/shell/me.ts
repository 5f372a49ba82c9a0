import { createContext, use } from 'react';
import type { Me } from '../api/types.ts';

export const MeContext = createContext<Me | undefined>(undefined);

/** The flags only hide what the server would refuse. */
export function useMe() {
  const me = use(MeContext);
  if (!me) throw new Error('Nobody is signed in');
  return { ...me, isOwner: me.role === 'owner', canWrite: me.role !== 'auditor' };
}
