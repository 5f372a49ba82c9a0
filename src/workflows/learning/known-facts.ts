/** Holds the facts that the summarizer is shown, and finds the one that a new statement changes. */
import { firstLine, shortId } from '../../base/index.ts';
import type { Candidate } from '../../context/index.ts';
import type { MemoryItem } from '../../memory/index.ts';

export interface KnownFact {
  content: string;
  /** Undefined for a fact that the same run has just learned. */
  item?: MemoryItem | undefined;
}

/** The facts by their keys. One without a key gets a name, so that the model can point to it. */
export type KnownFacts = Map<string, KnownFact>;

export const knownFactsOf = (items: readonly MemoryItem[], profile: string): KnownFacts =>
  new Map(
    items
      .filter((item) => item.namespace === 'global' && item.validUntil === null && item.provenance.role !== 'system')
      .filter((item) => item.key !== null || item.profile === profile)
      .map((item) => [item.key ?? `fact-${shortId(item.id)}`, { content: item.content, item }]),
  );

export const offerOf = (known: KnownFacts): Candidate[] =>
  [...known].map(([key, { content, item }]) => ({
    kind: 'memory',
    heading: 'By key',
    speaker: key,
    text: firstLine(content, 200),
    trust: item?.provenance.trust ?? 'agent',
    score: 1,
    reason: 'the conversation may change it',
    group: { key: 'known', position: 0 },
    ...(item && { origin: { id: item.id }, references: [`memory:${item.id}`] }),
  }));

const CHANGE =
  /\b(?:mov(?:ed|ing)|relocated|now|new|switch\w*|replaced|swapped|chang\w+|quit|left|instead|no longer|any ?more|actually|started|joined|these days|bought|promoted|turned|correction)\b/i;

export const tellsOfChange = (text: string): boolean => CHANGE.test(text);

/** A person has one of each of these at a time. The group is whom or what the fact is about. */
const SINGLE_VALUED = [
  /^(.{0,30}?) ?\b(?:lives?|living|resides|is based|moved|relocated) (?:back )?(?:from .{1,30} )?(?:in|to) \p{Lu}/u,
  /^(.{0,30}?) ?\b(?:(?:works?|worked|working|employed|job|started) (?:as an? [\w ]{1,30} )?(?:at|for|by|with)|joined) \p{Lu}/u,
  /^(.{0,30}?) ?\b(?:works?|working) as an? /,
  /^(.{0,30}?) ?\bdrives? an? /,
  /^(.{0,30}? favou?rite \w+) is /,
  /^(.{0,40}?) (?:is|are|has moved|was moved) (?:now )?(?:on|at|due|to) /,
  /^(?:.{0,20}? (?:replaced|switched|changed|swapped) \w+ (\w+) (?:with|to|for) |.{0,20}?'s (\w+) is (?:now )?an? i?\p{Lu})/u,
];
const AROUND_SUBJECT = /\b(?:the|user|i|m|ve|my|s|has|have|is|am|now|just|recently|currently|a|new|started)\b|\W/g;

const attributesOf = (content: string): string[] =>
  SINGLE_VALUED.flatMap((pattern, at) => {
    const subject = pattern
      .exec(content)
      ?.slice(1)
      .find((group) => group !== undefined);
    return subject === undefined ? [] : `${at} ${subject.toLowerCase().replace(AROUND_SUBJECT, '')}`;
  });

/** Finds the known fact that gives the same person another home, employer or the like, whatever key the model chose. */
export function rivalOf(content: string, known: KnownFacts): string | undefined {
  const own = attributesOf(content);
  return [...known].find(([, fact]) => attributesOf(fact.content).some((attribute) => own.includes(attribute)))?.[0];
}
