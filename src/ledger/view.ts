import type { ProjectRegistry } from '../base/index.ts';
import type { Database, FullText, VectorIndex } from '../store/index.ts';
import type { Payloads } from './payloads.ts';
import type { ProfileKit } from './profiles.ts';

/** One profile's data, in one state. */
export interface View {
  readonly db: Database;
  readonly profile: string;
  readonly kit: ProfileKit;
  readonly payloads: Payloads;
  readonly fullText: FullText;
  readonly vectors: VectorIndex;
  readonly projects: ProjectRegistry;
  /** The time zone that config names, if it names one. */
  readonly timeZone: string | undefined;
  readonly now: number;
}
