/** The interface between compaction and a summarizer model. The implementation is in the folder `models`. */
import type { Caller, Privacy, Trust } from '../../base/index.ts';
import type { Candidate } from '../../context/index.ts';

/** A model's notes on the folded turns. `packetId` is the packet that the model was replying to. */
export interface WrittenNotes {
  lines: string[];
  /** The number of lines that were discarded, because the turns did not support them or they did not fit. */
  dropped: number;
  packetId: string;
  trust: Trust;
}

/**
 * The notes, or a `problem` that explains why there are none. The problem never quotes the conversation or the reply.
 */
export type Notes = WrittenNotes | { problem: string; packetId?: string };

/** One batch of messages that were folded together. */
export interface Fold {
  /** A hash of everything folded so far, including this batch. */
  key: string;
  /** The batch's messages, oldest first. They are kept only for the latest batches. */
  messages: Candidate[] | undefined;
}

export interface NotesRequest {
  /** The folds, oldest first. The notes are requested for the last one. */
  folds: readonly Fold[];
  /** The digest without notes. It substitutes for the messages that are no longer kept. */
  quotes: Candidate;
  maxTokens: number;
  /** The maximum number of tokens to send to the summarizer. */
  maxInputTokens: number;
}

export interface NotesPolicy {
  sessionId: string | undefined;
  project: string | undefined;
  /** The privacy of the packet that the digest is for. */
  privacy: Privacy;
}

/**
 * Returns the stored notes for the latest fold. If the summarizer has not been asked for them yet, it is called first.
 */
export type NoteWriter = (caller: Caller, request: NotesRequest, policy: NotesPolicy) => Promise<Notes>;
