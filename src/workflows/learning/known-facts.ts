/** Collects the known facts that the summarizer is shown, and finds the one that a new statement changes. */
import { firstLine, shortId } from '../../base/index.ts';
import type { Candidate } from '../../context/index.ts';
import type { MemoryItem } from '../../memory/index.ts';

export interface KnownFact {
  content: string;
  /** The stored item. It is undefined for a fact that was learned earlier in the same run. */
  item?: MemoryItem | undefined;
}

/** Known facts by key. A fact without a key gets a generated one, so that the model can refer to it. */
export type KnownFacts = Map<string, KnownFact>;

export const knownFactsOf = (items: readonly MemoryItem[], profile: string): KnownFacts =>
  new Map(
    items
      .filter((item) => item.namespace === 'global' && item.validUntil === null && item.provenance.role !== 'system')
      .filter((item) => item.key !== null || item.profile === profile)
      .map((item) => [item.key ?? `fact-${shortId(item.id)}`, { content: item.content, item }]),
  );

export const candidatesOf = (known: KnownFacts): Candidate[] =>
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

export const mentionsChange = (text: string): boolean => CHANGE.test(text);

/**
 * Matches attributes that have one value at a time, such as a home or an employer. The capture group is the subject.
 */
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

/**
 * Finds the key of a known fact that gives the same subject another home, employer or similar, whatever key the model
 * chose.
 */
export function conflictingKeyOf(content: string, known: KnownFacts): string | undefined {
  const own = attributesOf(content);
  return [...known].find(([, fact]) => attributesOf(fact.content).some((attribute) => own.includes(attribute)))?.[0];
}
