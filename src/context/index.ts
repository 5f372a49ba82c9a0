export { buildPacket, type ContextServices, draftPacket } from './build.ts';
export { endCallSpan, startCallSpan } from './call-span.ts';
export {
  type CallOutcome,
  callSchema,
  linkReplies,
  type ModelCall,
  type OpenCall,
  readCalls,
  readReasoning,
  recordCall,
  recordOutcome,
  type StoredReasoning,
  toolCallSchema,
} from './calls.ts';
export type { PacketComparison } from './compare.ts';
export { formatOf } from './formats.ts';
export { isGitUrl } from './git-url.ts';
export { summariesOf } from './list-packets.ts';
export { fenced, frame, oneLine } from './markdown.ts';
export { buildWithSources, CONTEXT_OPERATIONS, type ContextApi, contextApi } from './operations.ts';
export { assertSummaryMayFit } from './oversized-task.ts';
export { isOwnToolResult } from './own-tools.ts';
export type { Exclusion, Folded, Packet, PacketItem, PacketSummary, Part, Receipt } from './packet.ts';
export {
  hashOfSerializedParts,
  itemSchema as packetItemSchema,
  packetSchema,
  packetSummarySchema,
  partSchema,
  shownPathOf,
  textOf,
} from './packet.ts';
export {
  erasedPackets,
  erasePackets,
  isStored,
  oldestPacketTime,
  type StoredPacket,
  storedPackets,
} from './packet-erasure.ts';
export { packetFiguresOf } from './packet-figures.ts';
export {
  type EndedCall,
  endedCallsOfTasks,
  findPacketRow,
  gatewaySessionIds,
  latestPacketIds,
  latestSessionOf,
  type PacketRow,
  packetRowsAt,
  packetsBuiltInSession,
  recentlySentPackets,
} from './packet-queries.ts';
export {
  PACKET_ROWS,
  PLAIN_TASK,
  readManifest,
  readManifests,
  readManifestUnlessDamaged,
  readPacket,
  readPacketFor,
  recordPacket,
} from './packet-store.ts';
export { isSigned, maskReasoning, type ProviderMetadata, type Reasoning, type ReasoningBlock } from './reasoning.ts';
export { packetsHolding, textReference } from './references.ts';
export { counterFor, isLocalOnlyProject, normalizeSummary, projectPolicy } from './resolve-task.ts';
export { isSavedPacket } from './saved-packet.ts';
export { assertUsableSources, DOCUMENTS_SECTION } from './sections.ts';
export {
  exposureRecorder,
  holdsExternal,
  recordExposure,
  servedPackets,
  trustOfAuthor,
} from './served.ts';
export type { Candidate, Offer, PathVerdict, Source, SourceRequest } from './source.ts';
export { semanticUseOf } from './source.ts';
export { budgetStateSchema, budgetsFor, statesOf as budgetStatesOf } from './spending/budgets.ts';
export {
  type ProfileSpending,
  profileSpendingSchema,
  recentSpending,
  spendingByProfile,
} from './spending/daily-totals.ts';
export type { Destination } from './spending/meter.ts';
export { replyBytesOf } from './spending/meter.ts';
export { modelSpendingSchema, spendingByModel, spendingSchema, sumSpending } from './spending/report.ts';
export { type ReportedUsage, reportedBySdk, type Usage, usageOf, usageSchema } from './spending/usage.ts';
export { asksForTitle, bothEnds, SUBAGENT, spokenText, spokenTexts, titleOf } from './spoken.ts';
export {
  NO_BUDGET,
  readTaskSpec,
  resolveTaskPaths,
  type Task,
  type TaskFields,
  type TaskInput,
  type ToolOffer,
  taskFieldsSchema,
  taskInputSchema,
  taskTextSchema,
  toolNameSchema,
} from './task.ts';
export { readParent } from './task-inputs.ts';
export { needsApprovalForRemote, resolveTaskType } from './task-types.ts';
export type { Explanation } from './why.ts';
