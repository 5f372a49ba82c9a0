import type { ProjectRegistry } from '../base/index.ts';
import type { Database, FullText, VectorIndex } from '../store/index.ts';
import type { Cipher } from './cipher.ts';
import type { Keyring } from './keyring.ts';
import type { Payloads } from './payloads.ts';
import type { ProfileKit } from './profiles.ts';
import type { SealedRows } from './sealed-rows.ts';

/** One profile's data within one transaction, with the services that read it. */
export interface View {
  readonly db: Database;
  readonly profile: string;
  readonly kit: ProfileKit;
  readonly keyring: Keyring;
  readonly cipher: Cipher;
  readonly rows: SealedRows;
  readonly payloads: Payloads;
  readonly fullText: FullText;
  readonly vectors: VectorIndex;
  readonly projects: ProjectRegistry;
  /** The time zone that the config sets, if any. */
  readonly timeZone: string | undefined;
  readonly now: number;
}
