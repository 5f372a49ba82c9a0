import { splitLines } from '../../base/index.ts';
import { latestPacketIds, readPacket, servedPackets } from '../../context/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { normalizeForRepeats } from '../repeats.ts';

/** Builds the reference which records that a packet has shown this text as memory. */
export const echoReference = (text: string): string => `shown:${normalizeForRepeats(text)}`;

const FRAMING = /^(#{1,2} |`{3})/m;
const PACKETS_TO_COMPARE = 10;

/**
 * Finds the texts that were copied back from a packet. These are excerpts with the packet's headings or fences and, for
 * an agent, any item or block that it was shown. The second rule keeps a deleted fact from returning through an old
 * packet.
 */
export async function echoesAmong(journal: Journal, texts: readonly string[]): Promise<Set<string>> {
  const { caller } = journal;
  const shown =
    caller.role === 'agent' ? await servedPackets(journal, caller).holding(texts.map(echoReference)) : new Set();
  const echoes = new Set(shown.size > 0 ? texts.filter((text) => shown.has(echoReference(text))) : []);

  const framed = texts.filter((text) => FRAMING.test(text));
  if (framed.length === 0) return echoes;
  for (const id of await latestPacketIds(journal, PACKETS_TO_COMPARE)) {
    const packet = await readPacket(journal, id);
    const lines = new Set(linesOf(packet.text));
    const ownFraming = new Set(packet.parts.flatMap(({ prefix }) => linesOf(prefix)));
    for (const text of framed) {
      const own = linesOf(text);
      if (own.every((line) => lines.has(line)) && own.some((line) => ownFraming.has(line))) echoes.add(text);
    }
  }
  return echoes;
}

const linesOf = (text: string): string[] => splitLines(text).map(normalizeForRepeats).filter(Boolean);
