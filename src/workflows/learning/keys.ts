/** Chooses the key of a new fact, which decides whether it replaces a known one. */
import { saysTheSame } from '../../memory/index.ts';
import { type Fact, keyFor } from './facts.ts';
import { type KnownFacts, rivalOf, tellsOfChange } from './known-facts.ts';
import { isAllergy } from './standing.ts';

const PLAN =
  /\b(?:(?:is|am|are|'m|'re) (?:moving|relocating|switching|joining|starting|leaving|going to)|plans? to|planning|hopes? to|will)\b/i;
const RETRACTS = /\b(?:not|no longer|instead|actually|outgr[eo]wn?|wrong|rather than)\b|n't\b/i;

/**
 * A model uses one key for unrelated facts, and a new key for a changed one. What the user `said` settles both. A plan
 * replaces only another plan, and a second allergy does not replace the first.
 */
export function keyOf(
  { key: given, content, action }: Pick<Fact, 'key' | 'content' | 'action'>,
  said: string,
  known: KnownFacts,
): string {
  const key = keyFor(given, known.keys());
  const holder = known.get(key);
  if (action === 'end' || (holder && action === 'skip')) return key;
  const twin = [...known].find(([, fact]) => saysTheSame(content, fact.content))?.[0];
  if (twin !== undefined && (!holder || action === 'add' || saysTheSame(content, holder.content)))
    return holder && saysTheSame(content, holder.content) ? key : twin;

  const isPlan = PLAN.test(content);
  const rival = isPlan ? undefined : rivalOf(content, known);
  const isChange = action === 'update' || tellsOfChange(said);
  if (rival !== undefined && (rival === key || (isChange && (!holder || action === 'add')))) return rival;
  if (!holder) return key;
  const isAnotherAllergy = isAllergy(content) && isAllergy(holder.content) && !RETRACTS.test(said);
  if (
    action !== 'add' &&
    !isAnotherAllergy &&
    !(isPlan && !PLAN.test(holder.content) && /\b(?:lives|works)\b/.test(holder.content))
  )
    return key;
  let number = 2;
  while (known.has(`${key}-${number}`)) number++;
  return `${key}-${number}`;
}
