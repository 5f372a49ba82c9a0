import { type Caller, DocketError, o200k } from '../../base/index.ts';
import { buildPacket, type Packet, readPacket, type Source, textOf } from '../../context/index.ts';
import type { ModelServices } from '../../models/index.ts';
import type { Thread } from './adoption.ts';
import { locate } from './conversations.ts';

export interface AddedMemory extends Pick<Packet, 'id' | 'trust'> {
  /** The text to add, which is empty if memory has nothing. */
  text: string;
}

interface Wanted {
  maxTokens: number;
  project?: string | undefined;
  /** Whether the text stays the same for the rest of the session, as prompt caches and signed thinking need. */
  once: boolean;
  /** The user's latest message. */
  query: string;
}

const QUERY_END = 1000;

/** Agents wrap a question in boilerplate, some before it and some after. */
const bothEnds = (text: string): string =>
  text.length <= 2 * QUERY_END ? text : `${text.slice(0, QUERY_END)}\n${text.slice(-QUERY_END)}`.toWellFormed();

/** Gives blocks, items and earlier sessions' messages, as a text to add to a ready request. */
export async function memoryFor(
  services: ModelServices,
  caller: Caller,
  thread: Thread,
  { maxTokens, project, once, query }: Wanted,
): Promise<AddedMemory> {
  const { session, earlier } = await services.ledger.read(caller.profile, async (view) => {
    const found = await locate(view, thread);
    const id = once ? found.conversation?.memory_id : undefined;
    const unlessErased = (error: unknown) =>
      error instanceof DocketError && error.code === 'erased' ? undefined : Promise.reject(error);
    return { session: found.session, earlier: id ? await readPacket(view, id).catch(unlessErased) : undefined };
  });
  // The request has its own session's messages already, and the client has its own way to code.
  const sources = services.sources
    .filter(({ name }) => name !== 'code')
    .map(
      (source): Source => ({
        name: source.name,
        async offer(request) {
          const offers = [await source.offer(request)]
            .flat()
            .filter(({ section }) => section !== 'recent' && section !== 'steps');
          return offers.map((offer) => ({
            ...offer,
            candidates: offer.candidates.filter(({ origin }) => !session || origin?.sessionId !== session.id),
          }));
        },
      }),
    );
  const summary = bothEnds(query).trim() || 'A new conversation';
  const { id, trust, parts } =
    earlier ??
    (await buildPacket({ ...services, sources }, caller, {
      summary,
      project,
      privacy: 'remote_allowed',
      maxTokens: maxTokens + o200k.count(summary),
    }));
  return { id, trust, text: textOf(parts.filter(({ kind }) => kind !== 'task')).trimEnd() };
}
