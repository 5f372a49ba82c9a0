import type { LedgerVerdict } from '../ledger/index.ts';

/** The parts of an export, in order. Each has the description that the export's README shows for it. */
export const PARTS = {
  sessions: 'Conversations, with their titles.',
  messages: 'Every message, by conversation. An erased one reads "[erased]".',
  blocks: 'Memory that a model is always shown.',
  items: 'Memory that a model is shown when it is relevant.',
  commits: 'Every change to memory, with the text before and after it. Some wait for review or were rejected.',
  drafts: 'Changes to memory that were begun and not finished.',
  documents: 'Documents, removed ones too.',
  passages: 'The text of those documents. A passage that only an earlier version had has no position.',
  folders: 'The folders that documents are read from.',
  packets: 'What each model call was shown, and the replies. "continues" says how many parts of its parent come first.',
  packs: 'Exports of single conversations that were made earlier.',
  runs: 'Tasks that were run, with their prompts and results.',
  approvals: 'Actions that needed an approval.',
  grants: 'Permissions that were given for a time.',
  patterns: 'Refusals and other events that the guard noted.',
  keys: 'API keys, without the keys themselves.',
  texts: 'Every stored text under the id by which the ledger names it. This includes earlier titles and job receipts.',
  ledger: 'The signed record of all that happened: when, and by whom.',
} as const;

export type PartName = keyof typeof PARTS;

export interface ExportSummary {
  profile: string;
  exportedAt: string;
  counts: Record<PartName, number>;
  /** The first damage that verifying the profile found, or null if the profile is intact. */
  fault: LedgerVerdict['fault'];
}

/** One line of an export. The last line has the part `end`, so that a truncated stream can be detected. */
export type ProfileExportLine = { part: PartName; record: object } | { part: 'end'; record: ExportSummary };
