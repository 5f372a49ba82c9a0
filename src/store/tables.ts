import type { Kysely } from 'kysely';
import type { Level, Privacy, Role, Trust } from '../base/index.ts';

/**
 * The columns of every table. Times are milliseconds since 1970. `seq` is the number of the ledger entry that made the
 * row.
 */
export interface Tables {
  store_meta: { key: string; value: string };
  ledger_heads: {
    profile: string;
    size: number;
    frontier: Buffer;
    signed_at: number;
    /** The encrypted digests of the profile's rows. Their encryption also authenticates the other columns. */
    signature: Buffer;
  };
  /** A profile's own keys, encrypted under the root key. */
  profile_keys: { profile: string; wrapped: Buffer };
  ledger_entries: {
    profile: string;
    seq: number;
    type: string;
    at: number;
    /**
     * The values that fill the entry's template. If `template_id` is null, as before format 10, this is the whole
     * entry.
     */
    leaf: Buffer;
    template_id: number | null;
    seal: Buffer;
    /** The root of the largest complete subtree that ends at this leaf. Every proof can be made from these. */
    peak: Buffer;
  };
  entry_templates: { profile: string; id: number; text: string };
  payloads: {
    profile: string;
    /** Payload ids have no gaps within a profile, and are never reused. */
    id: number;
    seq: number;
    commitment: Buffer;
    /** Erasing clears the address, the salt and the body, and sets `erased_seq`. */
    address: Buffer | null;
    salt: Buffer | null;
    /** The text, compressed and then encrypted. */
    body: Buffer | null;
    erased_seq: number | null;
  };
  packets: {
    profile: string;
    seq: number;
    id: string;
    /** The packet's hash, or null once the packet is erased. */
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
    /** This is 1 if the packet and any reply to it must not be sent to a remote model. */
    stays: number;
    created_at: number;
  };
  model_calls: {
    profile: string;
    id: string;
    seq: number;
    packet_id: string;
    task_type: string;
    model: string;
    remote: number;
    /** This is 1 if the call came as a raw prompt, or went out unchanged in the gateway's observe mode. */
    observed: number;
    /** The number of secrets that went out in clear in observe mode. */
    would_mask: number;
    /** The number of tool results, lines and diffs that were withheld, or in observe mode would have been. */
    withheld: number;
    status: 'sent' | 'answered' | 'failed' | 'cancelled';
    input_tokens: number | null;
    output_tokens: number | null;
    /** The model's id at its server. It is null for calls from before format 15, as are the columns down to `cost`. */
    model_id: string | null;
    cached_tokens: number | null;
    cache_write_tokens: number | null;
    reasoning_tokens: number | null;
    /** Docket's estimates, by which the call was charged if the server reported no token counts. */
    estimated_input: number | null;
    estimated_output: number | null;
    /** The cost in billionths of the currency, or null if the model had no price. */
    cost: number | null;
    milliseconds: number | null;
    /** The payloads of the reply's text, and of its tool calls and error as JSON. They are erased with the packet. */
    text_id: number | null;
    outcome_id: number | null;
    /** The id of the session message that stores the reply. */
    message_id: string | null;
    created_at: number;
  };
  /** Running totals of model calls. `day` counts UTC days from 1970, and `key_id` is empty for a caller without a key. */
  spending: {
    profile: string;
    day: number;
    model: string;
    key_id: string;
    calls: number;
    input_tokens: number;
    cached_tokens: number;
    cache_write_tokens: number;
    output_tokens: number;
    reasoning_tokens: number;
    cost: number;
    /** The input tokens and cost of calls that are still running. They are tracked only where a budget applies. */
    reserved_tokens: number;
    reserved_cost: number;
  };
  /** One reference of a packet, such as a file or a secret's fingerprint, as a keyed hash. */
  packet_references: { profile: string; target: number; seq: number };
  /** The keyed hashes of a packet that has many references, packed into one row. */
  packet_reference_lists: { profile: string; seq: number; targets: Buffer };
  /** One passage of a memory item or a message. `terms` holds its keyed terms and their counts. */
  search_documents: {
    profile: string;
    key: number;
    collection: string;
    owner: number;
    start: number;
    stop: number;
    length: number;
    terms: Buffer;
  };
  /** The number of the profile's search documents that contain each keyed term. */
  search_counts: { profile: string; term: number; count: number };
  /**
   * The embedding of the search document with this key. `content` is a keyed hash of the embedded text, and the dialect
   * encodes `vector`.
   */
  vectors: { profile: string; key: number; model: string; content: string; vector: unknown };
  memory_commits: {
    profile: string;
    id: string;
    seq: number;
    status: 'committed' | 'quarantined' | 'rejected';
    kind: string;
    message_id: number;
    actor: string;
    role: Role;
    trust: Trust;
    session_id: string | null;
    packet_id: string | null;
    parent_id: string | null;
    reverts_id: string | null;
    created_at: number;
    /** The ledger entry that applied or rejected the commit. */
    decided_seq: number | null;
    decided_at: number | null;
    decided_by: string | null;
    changes: number;
    tokens: number;
    /** The commit's flags, its skipped edits and the number of masked secrets, as JSON. */
    findings: string;
  };
  /** Every state that a block or an item has had or was proposed to have. */
  memory_revisions: {
    profile: string;
    id: number;
    commit_id: string;
    /** An item's id, or `block:NAME`. */
    target: string;
    version: number;
    /** The id of the revision that this one replaces, or 0. */
    base: number;
    /**
     * The revision's own id or, if it restores an earlier revision, that revision's `same_as`. The value 0 means that
     * the target never existed.
     */
    same_as: number;
    /** The value as JSON, with payload ids in place of texts. It is null for a deletion. */
    state: string | null;
    superseded_by: string | null;
    /**
     * The revision was current from ledger entry `from_seq` until `to_seq`. A revision without `from_seq` was never
     * applied.
     */
    from_seq: number | null;
    to_seq: number | null;
    /** The item's tier, or `block`, while the revision is current and is not a deletion. Otherwise it is null. */
    live: string | null;
    namespace: string | null;
    expires_at: number | null;
    key_hash: number | null;
    repeat_hash: number | null;
    erased_seq: number | null;
    /** Marks the few items that every packet must look at: pinned ones, and requests to forget. */
    standing: 'pinned' | 'forgets' | null;
    valid_from: number | null;
  };
  /** Links an item to each message that stated it, and a request to forget to each message or item that it hides. */
  memory_sources: { profile: string; source: string; target: string };
  /**
   * Staged edits, as encrypted JSON in base64. They are not stored as payloads, because a cancelled draft must leave
   * nothing behind.
   */
  memory_drafts: {
    profile: string;
    id: string;
    actor: string;
    role: Role;
    trust: Trust;
    created_at: number;
    document: string;
  };
  /** Records each time that an agent was shown external text outside a packet, which lowers the trust of its writes. */
  exposures: { profile: string; seq: number; actor: string; session_id: string | null; created_at: number };
  documents: {
    profile: string;
    id: string;
    /** The ledger entry of the document's last version, or of its removal. */
    seq: number;
    /** A `missing` document's file has left its folder. A `removed` one was taken out by a caller. */
    status: 'live' | 'missing' | 'removed' | 'erased';
    name_id: number | null;
    name_hash: string | null;
    folder_id: string | null;
    /** A keyed hash of the file's bytes and of the rules that it was read under. */
    input_hash: string | null;
    format: string;
    version: number;
    pages: number | null;
    passages: number;
    trust: Trust;
    local_only: number;
    created_at: number;
    updated_at: number;
  };
  document_passages: {
    profile: string;
    /** The search index knows the passage by this number. */
    id: number;
    document_id: string;
    /** The passage's index in the current version, from 0. It is null if only earlier versions had the passage. */
    position: number | null;
    page: number | null;
    heading_id: number;
    text_id: number;
  };
  document_folders: { profile: string; id: string; seq: number; settings_id: number };
  sessions: {
    profile: string;
    id: string;
    seq: number;
    title_id: number | null;
    /** The entry that set the title. */
    title_seq: number;
    project: string | null;
    messages: number;
    /** The number of messages that `memory.learn` has read. */
    learned: number;
    /** The number of times in a row that background learning has failed, and the time of the next attempt. */
    learn_failures: number | null;
    learn_after: number | null;
    created_at: number;
    updated_at: number;
    closed_at: number | null;
    erased_seq: number | null;
  };
  messages: {
    profile: string;
    /** The message's number within the profile, by which the search index knows it. */
    id: number;
    seq: number;
    session_id: string;
    /** The message's number within its session, from 1 and without gaps. */
    number: number;
    role: 'system' | 'user' | 'assistant' | 'tool';
    trust: Trust;
    content_id: number;
    /** The payload that holds the message's speaker, tool calls and sources as JSON. */
    extras_id: number | null;
    /** This is 1 if the message came from a packet that must not be sent to a remote model. */
    stays: number;
    created_at: number;
    /** The UTC offset, in minutes, with which the message's time was given, if it had one. */
    utc_offset: number | null;
    erased_seq: number | null;
  };
  /** Keyed hashes by which an erased message is recognised when a client sends it again. */
  erasure_marks: { profile: string; mark: number; erased_at: number };
  /** Idempotency keys, each with the entry of its append. Transcripts keep their progress here too. */
  append_keys: { profile: string; session_id: string; key_hash: number; request_hash: number; seq: number };
  /** Exported context packs. A trigger refuses any update of these rows. */
  packs: {
    profile: string;
    id: string;
    seq: number;
    session_id: string;
    hash: string;
    /** The numbers of the pack's first and last message. */
    first: number;
    last: number;
    partial: number;
    /** This is 1 if the pack may hold localOnly content. */
    local: number;
    bytes: number;
    created_at: number;
    /** The ids of the pack's packets, separated by spaces. */
    packet_ids: string;
    /** The pack's JSON, gzipped and then encrypted. */
    document: Buffer;
  };
  withdrawn_packs: { profile: string; id: string; seq: number };
  outbox: { profile: string; id: string; body: string; attempts: number; due_at: number; problem: string | null };
  /** The payloads of a run or a decision, and the packets and session that they are erased with. */
  attachments: {
    profile: string;
    owner: string;
    payload_id: number | null;
    packet_id: string | null;
    session_id: string | null;
    created_at: number;
  };
  grants: {
    profile: string;
    id: string;
    seq: number;
    scope: string;
    level: Level;
    status: 'active' | 'used' | 'expired' | 'revoked';
    uses_left: number;
    secret_hash: string | null;
    created_at: number;
    expires_at: number;
  };
  approvals: {
    profile: string;
    id: string;
    seq: number;
    /** A keyed hash of the action. */
    hash: string;
    level: Level;
    status: 'pending' | 'approved' | 'denied' | 'used' | 'expired';
    payload_id: number;
    actor: string;
    session_id: string | null;
    run_id: string | null;
    pause_seconds: number;
    /** The number of wrong passphrases so far. */
    failures: number;
    created_at: number;
    /** The time when an owner first opened the approval. The required pause starts then. */
    shown_at: number | null;
    expires_at: number;
  };
  /** The legal holds that are in force. */
  holds: { profile: string; id: string; seq: number };
  passphrases: { profile: string; hash: string };
  runs: {
    profile: string;
    id: string;
    seq: number;
    kind: string;
    status: 'running' | 'done' | 'planned' | 'waiting' | 'resumed' | 'refused' | 'failed' | 'cancelled';
    escalated: number;
    session_id: string | null;
    payload_id: number;
    created_at: number;
  };
  /** API keys. `profile` is the profile whose ledger records the key. */
  api_keys: {
    profile: string;
    id: string;
    seq: number;
    /** The key's SHA-256, which is enough because a key is random. It is emptied once a sign-in link has been used. */
    hash: string;
    name: string;
    role: Role;
    /** A service key has a prefix. It serves every profile whose name starts with that, in place of its own profile. */
    prefix: string | null;
    /** This is 1 for the key behind the console's one-time sign-in link. */
    for_sign_in: number;
    created_at: number;
    expires_at: number | null;
    revoked_at: number | null;
  };
  /** The console's cookies that were signed out before they expired. */
  sign_outs: { profile: string; ticket_hash: string; expires_at: number };
  /**
   * Links the requests of a conversation through the gateway or the middleware to their session. The numbers are keyed
   * hashes.
   */
  conversations: {
    profile: string;
    session_id: string;
    /** The hash of the name that the client gave the conversation. */
    alias: number | null;
    /** The hashes of the history in the last request, without and with its reply. */
    asked: number;
    answered: number | null;
    /** The hash of the provider's id for the last reply. */
    response: number | null;
    /** The hash of the last reply. It identifies the conversation even after the client has changed earlier turns. */
    last_exchange: number | null;
    packet_id: string;
    packet_turns: number;
    packet_digest: number;
    /** The id of the memory packet that was added at the start of the conversation. */
    memory_id: string | null;
  };
  /** Tool calls whose results must be withheld, by a keyed hash of their id. */
  barred_calls: { profile: string; call_hash: number };
  job_states: {
    profile: string;
    name: string;
    holder: string | null;
    leased_until: number;
    last_seq: number | null;
    last_at: number | null;
  };
  /**
   * The time when the scheduler must next look at a profile. It looks earlier if the ledger grows past `seen_size` or
   * the settings change.
   */
  job_schedule: { profile: string; seen_size: number; settings: string; planned_at: number; wake_at: number | null };
}

export type Database = Kysely<Tables>;
