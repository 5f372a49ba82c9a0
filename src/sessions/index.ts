export { asksForTitle, spokenText, titleOf } from '../context/index.ts';
export { type MessageMatch, type SessionsApi, sessionsApi } from './api.ts';
export { appendMessages, type PreparedMessage, repeatsUnanswered, storeMessages } from './append.ts';
export { Compaction, type HistoryItem, STUB_TOKENS, stubOf } from './compaction/compaction.ts';
export { DIGEST_OPENING, type RenderedDigest } from './compaction/digest.ts';
export type { Notes, NotesPolicy, NotesRequest, NoteWriter, WrittenNotes } from './compaction/notes.ts';
export { recallTurns, recallTurnsInProject, turnRangeSchema } from './compaction/recall-turns.ts';
export { type ConversationRow, conversationsWith, dropConversation, saveConversation } from './conversations.ts';
export {
  erasedInSessions,
  eraseFromSessions,
  storedMessages,
  storedSessions,
} from './erasure.ts';
export { addMarks, type ErasureMarks, storedMarks } from './erasure-marks.ts';
export { decisionsIn } from './highlights.ts';
export { markLearned, markLearningFailed, profilesWithDueSessions, sessionsDueForLearning } from './learning-state.ts';
export {
  citingMessageRows,
  latestReplyRows,
  messageRowsAfter,
  messageRowsBetween,
  messageRowWithId,
} from './message-queries.ts';
export {
  digestOf,
  MESSAGE_ROWS,
  type MessageRow,
  payloadsOf,
  readMessages,
  spokenMessages,
  zoneOfMessage,
} from './message-store.ts';
export {
  type Message,
  type MessageInput,
  messageId,
  messageSchema,
  type NewMessage,
  projectSchema,
  type Session,
  sessionSchema,
  speakerOf,
  titleSchema,
} from './model.ts';
export { SESSION_OPERATIONS } from './operations.ts';
export { SPOKEN_MESSAGES } from './recall/corpora.ts';
export { clipText, originOf } from './recall/recent.ts';
export { withCaveat } from './recall/reliability.ts';
export { asksToResume } from './recall/resume.ts';
export { sessionSource } from './recall/session-source.ts';
export { findResent } from './resent.ts';
export type { SessionServices } from './services.ts';
export {
  createSession,
  describeSession,
  findSession,
  projectOfSession,
  renameSession,
  type SessionRow,
  sessionRow,
  sessionsByProject,
  sessionWithId,
} from './session-store.ts';
export { standingRules } from './standing-rules.ts';
export { type SessionSummary, summaryCandidate, summaryLines } from './summary.ts';
export { withZone, zoneOf } from './time-zone.ts';
export { type TimelineEntry, timelineOf } from './timeline.ts';
export { findTranscripts } from './transcripts/find-transcripts.ts';
export {
  type Transcript,
  transcriptsInBytes,
  transcriptsInFile,
  transcriptsInText,
  transcriptsOfSession,
} from './transcripts/open-transcripts.ts';
export { currentSessionId } from './transcripts/origin-sessions.ts';
export { messagesIn } from './transcripts/provider-messages.ts';
export { recordTranscript, type ToolPolicy } from './transcripts/record.ts';
export { isRefusal } from './transcripts/refused-calls.ts';
export { AGENTS, type AgentName } from './transcripts/transcript.ts';
export {
  canonicalSources,
  describeSource,
  hashOfFields,
  sourceName,
  sourcesOf,
  type UsedSource,
} from './used-sources.ts';
export { ownWords, readUserStatements, type UserTurn } from './user-words.ts';
