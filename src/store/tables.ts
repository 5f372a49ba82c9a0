import type { Kysely } from 'kysely';
import type { Privacy, Trust } from '../base/index.ts';

/** Times are milliseconds since 1970. `seq` is the number of the ledger entry that made the row. */
export interface Tables {
  store_meta: { key: string; value: string };
  ledger_heads: {
    profile: string;
    size: number;
    frontier: Buffer;
    signed_at: number;
    signature: Buffer;
  };
  ledger_entries: {
    profile: string;
    seq: number;
    type: string;
    at: number;
    /** The entry as it was hashed. Text, because `jsonb` reorders keys. */
    leaf: string;
    seal: Buffer;
    /** The root of the largest complete subtree that ends at this leaf. Every proof can be made from these. */
    peak: Buffer;
  };
  payloads: {
    profile: string;
    /** Gapless within the profile, and never used again. */
    id: number;
    seq: number;
    commitment: Buffer;
    /** Erasing clears the address, the salt and the body, and sets `erased_seq`. */
    address: Buffer | null;
    salt: Buffer | null;
    /** Bytes, because PostgreSQL refuses NUL in text. */
    body: Buffer | null;
    erased_seq: number | null;
  };
  packets: {
    profile: string;
    seq: number;
    id: string;
    hash: string | null;
    task_id: string;
    task_type: string;
    privacy: Privacy;
    trust: Trust;
    tokens: number;
    max_tokens: number;
    redactions: number;
    actor: string;
    session_id: string | null;
    parent_id: string | null;
    /** The payload of the task's text. */
    summary_id: number | null;
    created_at: number;
  };
  /** What each packet held (files, secrets' fingerprints, payloads), as keyed hashes. */
  packet_references: { profile: string; target: number; seq: number };
}

export type Database = Kysely<Tables>;
