// This is the package's public API. Every export must stay compatible, so add one only when users need it.

export type { ApiKey, ProfileSummary } from './access/index.ts';
export type {
  CallerInput,
  ConfigInput,
  ConfirmationRequest,
  ErrorCode,
  Level,
  Live,
  ModelObject,
  ModelObjectInput,
  Page,
  Privacy,
  Role,
  Trust,
} from './base/index.ts';
export { DocketError } from './base/index.ts';
export type { CodeReference, Outline, OutlineItem, References, SearchHit, SearchResults } from './code/index.ts';
export type {
  Candidate,
  Exclusion,
  Explanation,
  ModelCall,
  Offer,
  Packet,
  PacketComparison,
  PacketItem,
  PacketSummary,
  Part,
  ProfileSpending,
  Receipt,
  Source,
  SourceRequest,
  Task,
  TaskInput,
  Usage,
} from './context/index.ts';
export { readTaskSpec } from './context/index.ts';
export type { DocketOptions } from './core.ts';
export { type Docket, type DocketClient, openDocket } from './docket.ts';
export type {
  AddedDocument,
  DocumentFolder,
  DocumentHistory,
  DocumentInput,
  DocumentMatch,
  DocumentPassage,
  StoredDocument,
  SyncReport,
} from './documents/index.ts';
export type { EvalReport, EvalSuite, Evidence } from './evaluation/index.ts';
export { evaluate, readEvalSuite, scorePacket } from './evaluation/index.ts';
export type { ExportPlan } from './export/index.ts';
export type { Action, Approval, Assessment, Decision, Grant, Pattern } from './guard/index.ts';
export type { JobReceipt, JobStatus } from './jobs/index.ts';
export type { Checkpoint, LedgerEntry, LedgerVerdict } from './ledger/index.ts';
export type {
  AppliedErasures,
  Erasable,
  Erasure,
  ErasureRecord,
  Fact,
  Forgotten,
  Hold,
  Impact,
  Revocation,
  Stats,
  StoredProject,
} from './lineage/index.ts';
export type {
  Blame,
  Commit,
  CommitChange,
  CommitSummary,
  Draft,
  ImportResult,
  MemoryBlock,
  MemoryEdit,
  MemoryItem,
  MemoryMatch,
  Provenance,
  Tier,
} from './memory/index.ts';
export type { CallOptions, ModelInfo, Reply, TextStream } from './models/index.ts';
export type { ExportedPack, Pack, PackComparison, PackDocument, PackSummary, Verification } from './packs/index.ts';
export { formatPack, verifyLedgerExport, verifyPack } from './packs/index.ts';
export { type Finding, type Redaction, redact } from './redact/index.ts';
export type { Message, MessageInput, MessageMatch, Session, TimelineEntry, UsedSource } from './sessions/index.ts';
export type {
  Answer,
  Automation,
  Coded,
  ImportedSession,
  Learned,
  Report,
  RunRecord,
  RunSummary,
  SessionEvent,
  TestReport,
  Tool,
  ToolContext,
  ToolResult,
  Turn,
} from './workflows/index.ts';
export { defineTool } from './workflows/index.ts';
