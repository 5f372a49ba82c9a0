import type { Tables } from '../store/index.ts';

/**
 * States how each of a profile's tables is protected. The type makes the compiler refuse a table that is missing here.
 * The order of the sealed tables is part of the stored format, so add a new one at the end.
 */
const PROTECTION = {
  // `verify` checks these tables through the Merkle tree, the seals and the encryption.
  ledger_heads: 'ledger',
  ledger_entries: 'ledger',
  entry_templates: 'ledger',
  profile_keys: 'ledger',
  // These tables can be rebuilt from other rows, or only record when a job runs next.
  search_documents: 'cache',
  search_counts: 'cache',
  vectors: 'cache',
  job_states: 'cache',
  job_schedule: 'cache',
  // The head holds a digest of each of these tables.
  payloads: 'sealed',
  packets: 'sealed',
  packet_references: 'sealed',
  model_calls: 'sealed',
  exposures: 'sealed',
  memory_commits: 'sealed',
  memory_revisions: 'sealed',
  memory_drafts: 'sealed',
  memory_sources: 'sealed',
  documents: 'sealed',
  document_passages: 'sealed',
  document_folders: 'sealed',
  sessions: 'sealed',
  messages: 'sealed',
  append_keys: 'sealed',
  packs: 'sealed',
  withdrawn_packs: 'sealed',
  outbox: 'sealed',
  attachments: 'sealed',
  grants: 'sealed',
  approvals: 'sealed',
  passphrases: 'sealed',
  runs: 'sealed',
  conversations: 'sealed',
  barred_calls: 'sealed',
  api_keys: 'sealed',
  sign_outs: 'sealed',
  erasure_marks: 'sealed',
  spending: 'sealed',
  holds: 'sealed',
  packet_reference_lists: 'sealed',
} as const satisfies Record<Exclude<keyof Tables, 'store_meta'>, string>;

type ProfileTable = keyof typeof PROTECTION;
type TableWith<Kind> = {
  [Table in ProfileTable]: (typeof PROTECTION)[Table] extends Kind ? Table : never;
}[ProfileTable];

export type SealedTable = TableWith<'sealed'>;

export const PROFILE_TABLES = Object.keys(PROTECTION) as ProfileTable[];

const tablesWith = <Kind>(kind: Kind) =>
  PROFILE_TABLES.filter((table) => PROTECTION[table] === kind) as TableWith<Kind>[];

export const SEALED_TABLES = tablesWith('sealed' as const);
export const CACHE_TABLES = tablesWith('cache' as const);
