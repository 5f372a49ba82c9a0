/** Decides which facts are pinned. A pinned fact is included in every packet. */
import { isSensitive, SAFETY_TAG } from '../../memory/index.ts';

export const FACT_KINDS = ['other', 'identity', 'instruction', 'safety'] as const;
export type FactKind = (typeof FACT_KINDS)[number];

const MUST_NOT_TAKE = /\b(?:must (?:never|not)|cannot|can't) (?:take|be given)\b/i;
/** Everyday advice can harm someone with one of these conditions, so they are pinned even though they are sensitive. */
const EMERGENCY = /\b(?:diabet\w+|epilep\w+|seizures?|asthma|pacemaker)\b/i;
const ALLERGY = /\b(?:allerg\w+|anaphyla\w+|epi-?pen|co?eliac|intoleran\w+)\b/i;
const NAME =
  /^(?:(?:the )?user(?:'s)?|my|their) (?:full |first )?(?:name|pronouns) (?:is|are)\b|^(?:the )?user (?:is (?:called|named)|goes by|(?:wants|prefers|likes) to be called|uses \S+ pronouns)\b/i;
const INSTRUCTION =
  /^(?:always|never) |\b(?:answers?|repl(?:y|ies)|respon(?:d|ses?)|assistant)\b.*\b(?:always|never)\b|\b(?:always|never|wants|prefers)\b.*\b(?:answer(?:s|ed)?|repl(?:y|ies)|respon(?:d|ses?)|addressed)\b/i;

export const isAllergy = (content: string): boolean => ALLERGY.test(content);

/**
 * Returns the `pinned` and `tags` fields for a fact. The model's `kind` can pin a fact that the patterns do not match.
 */
export function pinningOf(content: string, kind: FactKind = 'other'): { pinned?: true; tags?: string[] } {
  const text = content.replaceAll('’', "'");
  if (isAllergy(text) || MUST_NOT_TAKE.test(text)) return { pinned: true, tags: [SAFETY_TAG] };
  if (isSensitive(text) && !(kind === 'safety' && EMERGENCY.test(text))) return {};
  if (kind === 'safety') return { pinned: true, tags: [SAFETY_TAG] };
  return kind !== 'other' || NAME.test(text) || INSTRUCTION.test(text) ? { pinned: true } : {};
}
