import type { Trust } from '../../base/index.ts';
import type { CallRow, Destination } from '../../context/index.ts';
import type { Recording, Turn } from './turn.ts';

/** What a request says about the conversation that it belongs to. */
export interface Thread {
  turns: readonly Turn[];
  /** A session's id, or any name. */
  name?: string | undefined;
  /** The provider's id of the reply that it follows, where the provider keeps the history. */
  previousResponse?: string | undefined;
}

/** A ready request, redacted. It is never trimmed or reordered. */
export interface Adoption extends Thread {
  recording: Recording;
  taskType: string;
  destination: Destination;
  /** False for a request that is no turn of a conversation, such as one for embeddings. */
  inSession: boolean;
  /** Whether later packets can recall its messages. */
  indexed: boolean;
  project?: string | undefined;
  maxTokens?: number | undefined;
  /** The packet that the memory among its turns is the text of. */
  memoryId?: string | undefined;
  unscanned: number;
  notes: string[];
}

export interface Adopted {
  adoption: Adoption;
  call: CallRow;
  packetId: string;
  sessionId: string | null;
  /** The first of its turns that the session does not have yet. */
  firstNew: number;
  trust: Trust;
}
