export {
  type HistoryApi,
  historyApi,
  type LearningApi,
  learningApi,
  type RepositoryApi,
  type RunnerApi,
  repositoryApi,
  runnerApi,
  type ToolsApi,
  toolsApi,
  WORKFLOW_OPERATIONS,
} from './api.ts';
export type { Answer } from './ask.ts';
export type { Automation } from './automation.ts';
export type { Turn } from './chat.ts';
export type { Coded } from './coding.ts';
export type { RunRecord, RunSummary } from './history/record.ts';
export { resolveRunId } from './history/run-store.ts';
export type { SessionEvent } from './history/session-event.ts';
export { learnDueSessions } from './learning/background.ts';
export type { Learned } from './learning/learn.ts';
export { summariseEpisodes } from './learning/summarise.ts';
export type { Report } from './repository/report.ts';
export type { TestReport } from './repository/tests.ts';
export { agentFor, type WorkflowServices } from './services.ts';
export { guardedMemoryTools, recallTurnsTool, type ToolResult } from './tools/calling.ts';
export { describeForgotten, describeOutcome, FORGET_DESCRIPTION } from './tools/memory-tools.ts';
export { searchMemory } from './tools/search-memory.ts';
export { assertUsableTools, defineTool, type Tool, type ToolContext } from './tools/tool.ts';
export type { ImportedSession } from './transcripts/import.ts';
export { importTranscripts } from './transcripts/import.ts';
export { type TranscriptsApi, transcriptsApi } from './transcripts/operations.ts';
