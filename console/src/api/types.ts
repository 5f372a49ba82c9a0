import type { Role } from '../../../src/index.ts';

// Only types are exported, so no library code ends up in the bundle.
export type * from '../../../src/index.ts';

export interface Me {
  profile: string;
  role: Role;
  actor: string;
  prefix: string | null;
  projects: string[];
  erase: boolean;
}
