/** What compaction asks of a summarizer. The folder `models` has the code that calls one. */
import type { Caller, Privacy, Trust } from '../../base/index.ts';
import type { Candidate } from '../../context/index.ts';

/** A model's notes on the folded turns, with the packet in reply to which it wrote them. */
export interface WrittenNotes {
  lines: string[];
  /** How many more lines the model wrote, which the turns do not bear out or which did not fit. */
  dropped: number;
  packetId: string;
  trust: Trust;
}

/** `problem` says why the digest has no notes. It quotes neither the conversation nor the reply. */
export type Notes = WrittenNotes | { problem: string; packetId?: string };

/** One step of folding. */
export interface Fold {
  /** A hash of all that has been folded up to and including this step. */
  key: string;
  /** The step's messages, oldest first. Only the latest steps keep them. */
  messages: Candidate[] | undefined;
}

export interface NotesRequest {
  /** Oldest first. The notes are for the last one. */
  folds: readonly Fold[];
  /** The digest without notes, which stands in for messages that are no longer at hand. */
  quotes: Candidate;
  maxTokens: number;
  /** The most tokens that the summarizer is sent. */
  maxInputTokens: number;
}

export interface NotesPolicy {
  sessionId: string | undefined;
  project: string | undefined;
  /** The privacy of the packet that the digest is for. */
  privacy: Privacy;
}

/** Gives the stored notes on the latest fold, and has the summarizer write them first if it has not been asked yet. */
export type NoteWriter = (caller: Caller, request: NotesRequest, policy: NotesPolicy) => Promise<Notes>;
