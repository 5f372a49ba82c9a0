import { type Caller, DocketError, o200k } from '../../base/index.ts';
import {
  bothEnds,
  buildPacket,
  type Candidate,
  DOCUMENTS_SECTION,
  type Packet,
  readPacket,
  type Source,
  textOf,
} from '../../context/index.ts';
import type { ModelServices } from '../../models/index.ts';
import type { RequestThread } from './adoption.ts';
import { findConversation } from './conversations.ts';
import { resentTurns } from './tombstones.ts';

export interface AddedMemory extends Pick<Packet, 'id' | 'trust'> {
  /** The text to add, which is empty if memory has nothing. */
  text: string;
  /** The same text in two parts: `standing` has blocks and pinned items, and `changing` depends on the question. */
  standing: string;
  changing: string;
}

interface MemoryRequest {
  maxTokens: number;
  project?: string | undefined;
  /**
   * Whether the text must stay the same for the rest of the session, which prompt caches and signed thinking require.
   */
  once: boolean;
  /** The user's latest message. */
  query: string;
  /** The token limit for each section that depends on the question. Documents may get more. */
  changingTokens?: number | undefined;
  /** Checks whether the request already contains this text from an earlier message. */
  holds(text: string): boolean;
}

/** The minimum token limit for documents. An answer often needs two whole passages, and each may have 450 tokens. */
const MIN_DOCUMENT_TOKENS = 1000;
const STATIC_SECTIONS = ['blocks', 'memory.pinned'];

const MAX_FOLLOW_UP_LENGTH = 80;
const FOLLOW_UP =
  /^\W*(?:and|but|what about|how about|what if|even if)\b|\b(?:that|it|this|those|these|them|they)\b[^.!]*\?/i;
const MAX_QUESTIONS = 3;

/**
 * Returns the user's latest message. A short follow-up such as "Does that cost anything?" is returned together with the
 * user's messages before it.
 */
export function questionIn(turns: RequestThread['turns']): string {
  const asked: string[] = [];
  for (let at = turns.length - 1; at >= 0 && asked.length < MAX_QUESTIONS; at--) {
    const { role, content = '' } = turns[at]?.message ?? {};
    if (role !== 'user') continue;
    asked.unshift(content);
    if (content.length > MAX_FOLLOW_UP_LENGTH || !FOLLOW_UP.test(content)) break;
  }
  return asked.join('\n');
}

/** Retrieves memory blocks, items and messages of earlier sessions, as text to add to a client's request. */
export async function memoryFor(
  services: ModelServices,
  caller: Caller,
  thread: RequestThread,
  { maxTokens, changingTokens, project, once, query, holds }: MemoryRequest,
): Promise<AddedMemory> {
  const { session, earlier, isErased } = await services.ledger.read(caller.profile, async (view) => {
    const found = await findConversation(view, thread);
    const id = once ? found.conversation?.memory_id : undefined;
    const unlessErased = (error: unknown) =>
      error instanceof DocketError && error.code === 'erased' ? undefined : Promise.reject(error);
    const asked = thread.turns.findLastIndex(({ message }) => message?.role === 'user');
    return {
      session: found.session,
      earlier: id ? await readPacket(view, id).catch(unlessErased) : undefined,
      // An erased question is not used for retrieval, because it would be stored again as the packet's task.
      isErased: (await resentTurns(view, thread.turns, found.session?.id)).has(asked),
    };
  });
  // Code is left out, because the client reads files itself. From the client's own session, only turns that it no
  // longer sends are recalled.
  const isRecallable = ({ origin, text }: Candidate) =>
    !session || origin?.sessionId !== session.id || !text.split('[…]').every((part) => holds(part.trim()));
  const limitOf = (section: string) =>
    changingTokens === undefined || STATIC_SECTIONS.includes(section)
      ? undefined
      : Math.max(changingTokens, section === DOCUMENTS_SECTION ? MIN_DOCUMENT_TOKENS : 0);
  const sources = services.sources
    .filter(({ name }) => name !== 'code')
    .map(
      (source): Source => ({
        name: source.name,
        needsFinalPolicy: source.needsFinalPolicy ?? false,
        async offer(request) {
          const offers = [await source.offer({ ...request, hasHistory: true })].flat();
          return offers.map((offer) => ({
            ...offer,
            maxTokens: limitOf(offer.section ?? source.name),
            candidates: offer.candidates.filter(isRecallable),
          }));
        },
      }),
    );
  const summary = (!isErased && bothEnds(query).trim()) || 'A new conversation';
  const { id, trust, parts } =
    earlier ??
    (await buildPacket({ ...services, sources }, caller, {
      summary,
      project,
      privacy: 'remote_allowed',
      maxTokens: maxTokens + o200k.count(summary),
    }));
  const textWhere = (isWanted: (section: string) => boolean) =>
    textOf(parts.filter(({ kind, section }) => kind !== 'task' && isWanted(section))).trimEnd();
  return {
    id,
    trust,
    text: textWhere(() => true),
    standing: textWhere((section) => STATIC_SECTIONS.includes(section)),
    changing: textWhere((section) => !STATIC_SECTIONS.includes(section)),
  };
}
