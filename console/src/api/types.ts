import type { Role } from '../../../src/index.ts';

// Types only, so nothing of the library gets into the bundle.
export type * from '../../../src/index.ts';

export interface Me {
  profile: string;
  role: Role;
  actor: string;
  prefix: string | null;
  projects: string[];
  erase: boolean;
}
