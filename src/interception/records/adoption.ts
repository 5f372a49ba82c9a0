import type { Trust } from '../../base/index.ts';
import type { Destination, OpenCall, Receipt } from '../../context/index.ts';
import type { Withheld } from '../withholding.ts';
import type { Recording, Turn } from './turn.ts';

/** What a request says about the conversation that it belongs to. */
export interface Thread {
  turns: readonly Turn[];
  /** A session's id, or any name. */
  name?: string | undefined;
  /** The provider's id of the reply that it follows, where the provider keeps the history. */
  previousResponse?: string | undefined;
  /** Whether the provider keeps the earlier turns, so that all of these are new. */
  isContinued?: boolean;
}

/** A ready request, redacted. Its `turns` are what the client sent, and so what its session gets. */
export interface Adoption extends Thread {
  /** What goes out in their place, if the request was compacted. `references` name the sources of its digest. */
  compacted?: { turns: readonly Turn[]; folded: Receipt['folded']; trust: Trust; references: string[] } | undefined;
  recording: Recording;
  taskType: string;
  destination: Destination;
  /** False for a request that is no turn of a conversation, such as one for embeddings. */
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

export interface Adopted {
  adoption: Adoption;
  call: OpenCall;
  packetId: string;
  sessionId: string | null;
  /** The index of the first turn that the session does not have yet. */
  firstNew: number;
  trust: Trust;
}

export const sentTurns = ({ turns, compacted }: Adoption): readonly Turn[] => compacted?.turns ?? turns;
