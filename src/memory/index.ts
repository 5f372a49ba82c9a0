export { type MemoryApi, memoryApi } from './api.ts';
export { LIVE_ITEM_CORPUS } from './by-meaning.ts';
export type { Commit, CommitChange, CommitSummary } from './commits/commit.ts';
export {
  agentCommitsAfter,
  type CommitRow,
  commitSchema,
  commitSummaries,
  commitSummarySchema,
  resolveCommit,
} from './commits/commit.ts';
export { DRAFT_ERASED, type Draft, dropDraftsWith, storedDrafts } from './commits/drafts.ts';
export { planEdits } from './commits/plan-edits.ts';
export { reject } from './commits/quarantine.ts';
export { planRevocation } from './commits/revoke.ts';
export { COMMIT_ROWS, submit } from './commits/submit.ts';
export { type Edit, editsSchema, type MemoryEdit } from './edits.ts';
export { commitMessages, erasedVersions, eraseTargets, type StoredTarget, storedTargets } from './erasure.ts';
export { factSchema, listFacts } from './facts.ts';
export { hide } from './forgetting.ts';
export { hiddenAmong, requestsToForget, stateOfForgetting } from './forgotten.ts';
export { memorySource } from './memory-source.ts';
export type { MemoryItem, Provenance, Tier } from './model.ts';
export { blockNameOf, blockTarget, CONVERSATION_TAG } from './model.ts';
export { MEMORY_OPERATIONS } from './operations.ts';
export { outdatedAmong } from './outdated-messages.ts';
export { type Blame, itemsByProject, type MemoryBlock, type MemoryMatch } from './reading.ts';
export { saysTheSame } from './repeats.ts';
export { resolveItem } from './revisions.ts';
export { isSensitive } from './sensitive.ts';
export { blockNamed } from './settings.ts';
export { countWaitingFacts, SAFETY_TAG, standingMemory } from './standing-memory.ts';
export { assertNotDocument, type ImportResult } from './transfer/import.ts';
export { auditMemory } from './upkeep/audit.ts';
export { nextCompaction, nextDecay, nextSummary } from './upkeep/next-work.ts';
export { planSummaries, type SummaryPlan } from './upkeep/summaries.ts';
export { commitUpkeep, planCompaction, planDecay, type UpkeepPlan } from './upkeep/tidying.ts';
