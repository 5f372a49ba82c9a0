import type { ProjectRegistry } from '../base/index.ts';
import type { Database, FullText, VectorIndex } from '../store/index.ts';
import type { Cipher } from './cipher.ts';
import type { Keyring } from './keyring.ts';
import type { Payloads } from './payloads.ts';
import type { ProfileServices } from './profile-services.ts';
import type { SealedRows } from './sealed-rows.ts';

/** One profile's data within one transaction, with the services that read it. */
export interface View {
  readonly db: Database;
  readonly profile: string;
  readonly profileServices: ProfileServices;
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
  readonly lookups: HigherLookups;
}

/** The few questions that a folder must ask about the tables of a higher layer. open-ledger.ts supplies the answers. */
export interface HigherLookups {
  /** Returns the identity of a session's project. The compiler needs it, because that project's policy applies. */
  projectOfSession(view: View, sessionId: string): Promise<string | undefined>;
  /** Returns the ids, among these messages or items, that a request to forget keeps out of recall. */
  hiddenAmong(view: View, ids: readonly string[]): Promise<Set<string>>;
  /** Returns a value that changes whenever a request to forget is made or rolled back. */
  stateOfForgetting(view: View): Promise<string>;
  /** Returns "outdated" or "partly outdated" for each of these messages that stated a fact which has changed since. */
  outdatedAmong(view: View, messageIds: readonly string[]): Promise<Map<string, string>>;
}
