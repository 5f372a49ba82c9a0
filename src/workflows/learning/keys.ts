/** Chooses the key of a new fact. The key decides whether the fact replaces a known one. */
import { saysTheSame } from '../../memory/index.ts';
import { keyFor, type ProposedFact } from './facts.ts';
import { conflictingKeyOf, type KnownFacts, mentionsChange } from './known-facts.ts';
import { isAllergy } from './pinning.ts';

const PLAN =
  /\b(?:(?:is|am|are|'m|'re) (?:moving|relocating|switching|joining|starting|leaving|going to)|plans? to|planning|hopes? to|will)\b/i;
const RETRACTS = /\b(?:not|no longer|instead|actually|outgr[eo]wn?|wrong|rather than)\b|n't\b/i;

/**
 * Returns the key for a fact. Models sometimes reuse a key for an unrelated fact, or invent a new key for a changed
 * one, so the key is corrected using `userText`. A plan does not replace where someone lives or works now, and a second
 * allergy does not replace the first.
 */
export function keyOf(
  { key: given, content, action }: Pick<ProposedFact, 'key' | 'content' | 'action'>,
  userText: string,
  known: KnownFacts,
): string {
  const key = keyFor(given, known.keys());
  const factWithKey = known.get(key);
  if (action === 'end' || (factWithKey && action === 'skip')) return key;
  const duplicateKey = [...known].find(([, fact]) => saysTheSame(content, fact.content))?.[0];
  if (duplicateKey !== undefined && (!factWithKey || action === 'add' || saysTheSame(content, factWithKey.content)))
    return factWithKey && saysTheSame(content, factWithKey.content) ? key : duplicateKey;

  const isPlan = PLAN.test(content);
  const conflictingKey = isPlan ? undefined : conflictingKeyOf(content, known);
  const isChange = action === 'update' || mentionsChange(userText);
  if (conflictingKey !== undefined && (conflictingKey === key || (isChange && (!factWithKey || action === 'add'))))
    return conflictingKey;
  if (!factWithKey) return key;
  const isAnotherAllergy = isAllergy(content) && isAllergy(factWithKey.content) && !RETRACTS.test(userText);
  if (
    action !== 'add' &&
    !isAnotherAllergy &&
    !(isPlan && !PLAN.test(factWithKey.content) && /\b(?:lives|works)\b/.test(factWithKey.content))
  )
    return key;
  let number = 2;
  while (known.has(`${key}-${number}`)) number++;
  return `${key}-${number}`;
}
