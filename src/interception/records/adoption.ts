import type { Trust } from '../../base/index.ts';
import type { Destination, OpenCall, Receipt } from '../../context/index.ts';
import type { Withheld } from '../withholding.ts';
import type { RecordingOptions, RequestTurn } from './turn.ts';

/** The parts of a request that identify the conversation it belongs to. */
export interface RequestThread {
  turns: readonly RequestTurn[];
  /** A session's id, or any name. */
  name?: string | undefined;
  /** The provider's id for the preceding reply, if the provider stores the history. */
  previousResponse?: string | undefined;
  /** Whether the provider stores the earlier turns, in which case all of `turns` are new. */
  isContinued?: boolean;
}

/**
 * A redacted request that a client built, ready to be recorded ("adopted") as a packet. `turns` holds what the client
 * sent, which is what the session stores.
 */
export interface Adoption extends RequestThread {
  /** The turns that are sent instead, if the request was compacted. `references` lists the sources of the digest. */
  compacted?:
    | { turns: readonly RequestTurn[]; folded: Receipt['folded']; trust: Trust; references: string[] }
    | undefined;
  recording: RecordingOptions;
  taskType: string;
  destination: Destination;
  /** Whether the request is a turn of a conversation. A request for embeddings, for example, is not. */
  inSession: boolean;
  /** Whether later packets can recall its messages. */
  indexed: boolean;
  project?: string | undefined;
  maxTokens?: number | undefined;
  /** The packet whose text was added to the request as memory. */
  memoryId?: string | undefined;
  unscanned: number;
  withheld: readonly Withheld[];
  unenforced: Receipt['unenforced'];
  notes: string[];
}

/** A request that has been recorded, with the ids that are needed to record its reply. */
export interface Adopted {
  adoption: Adoption;
  call: OpenCall;
  packetId: string;
  sessionId: string | null;
  /** The index of the first turn that the session does not have yet. */
  firstNew: number;
  trust: Trust;
}

export const sentTurns = ({ turns, compacted }: Adoption): readonly RequestTurn[] => compacted?.turns ?? turns;
