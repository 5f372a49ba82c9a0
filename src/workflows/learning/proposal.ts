/** Gives a fact that a model proposes with its tool the same care as a learned one: its key, its dates and its pin. */
import type { Caller } from '../../base/index.ts';
import { heardBy, zoneOf } from '../../context/index.ts';
import { type MemoryEdit, memoryApi } from '../../memory/index.ts';
import { isAmong, vocabularyOf, wordsOf } from '../../search/index.ts';
import type { WorkflowServices } from '../services.ts';
import { withFixedDates } from './dating.ts';
import { keyOf } from './keys.ts';
import { knownFactsOf } from './known-facts.ts';
import { standingOf } from './standing.ts';

const STATED_CONFIDENCE = 0.8;
const MOST_KNOWN = 100;
const ORDER = /(?:^|[.!]\s+)(?:please )?(?:always|never|from now on)\b[^.!]*/i;

export async function editProposing(
  { ledger, runAs }: Pick<WorkflowServices, 'ledger' | 'runAs'>,
  caller: Caller,
  proposed: { content: string; key?: string | undefined },
): Promise<MemoryEdit> {
  const { said, moment } = await ledger.read(caller.profile, async (view) => ({
    said: (await heardBy(view, caller)).turns[0]?.text ?? '',
    moment: { now: view.now, zone: await zoneOf(view) },
  }));
  // The model is shown none of these facts, so reading them as the system lowers nobody's trust.
  const reader = memoryApi(runAs({ ...caller, role: 'system' }));
  const filter = { tier: 'archival', limit: MOST_KNOWN } as const;
  const related = await reader.search(`${proposed.key ?? ''} ${proposed.content}`, filter);
  const known = knownFactsOf([...related, ...(await reader.items(filter)).items], caller.profile);

  const content = await withFixedDates(proposed.content, moment);
  const chosen = keyOf({ key: proposed.key ?? '', content, action: undefined }, `${said}\n${content}`, known);
  const holder = known.get(chosen)?.item;
  const key = holder || /-\d+$/.test(chosen) ? chosen : proposed.key;
  const order = vocabularyOf(ORDER.exec(said)?.[0] ?? '');
  const isOrder = wordsOf(content).some((word) => isAmong(word, order));
  return {
    op: 'insert',
    content,
    ...(holder?.key === null ? { supersedes: holder.id } : { key }),
    confidence: STATED_CONFIDENCE,
    ...standingOf(content, isOrder ? 'instruction' : 'other'),
  };
}
