/**
 * Prepares a fact that a model proposes with its tool. Its key, dates and pinning are decided as for a learned fact.
 */

import type { Caller } from '../../base/index.ts';
import { type MemoryEdit, memoryApi } from '../../memory/index.ts';
import { isInVocabulary, vocabularyOf, wordsOf } from '../../search/index.ts';
import { readUserStatements, zoneOf } from '../../sessions/index.ts';
import type { WorkflowServices } from '../services.ts';
import { withFixedDates } from './dating.ts';
import { keyOf } from './keys.ts';
import { knownFactsOf } from './known-facts.ts';
import { pinningOf } from './pinning.ts';

const STATED_CONFIDENCE = 0.8;
const MAX_KNOWN_FACTS = 100;
const STANDING_INSTRUCTION = /(?:^|[.!]\s+)(?:please )?(?:always|never|from now on)\b[^.!]*/i;

export async function editForProposal(
  { ledger, runAs }: Pick<WorkflowServices, 'ledger' | 'runAs'>,
  caller: Caller,
  proposed: { content: string; key?: string | undefined },
): Promise<MemoryEdit> {
  const { said, moment } = await ledger.read(caller.profile, async (view) => ({
    said: (await readUserStatements(view, caller)).turns[0]?.text ?? '',
    moment: { now: view.now, zone: await zoneOf(view) },
  }));
  // The model is shown none of these facts, so they are read with the system role, which does not lower trust.
  const reader = memoryApi(runAs({ ...caller, role: 'system' }));
  const filter = { tier: 'archival', limit: MAX_KNOWN_FACTS } as const;
  const related = await reader.search(`${proposed.key ?? ''} ${proposed.content}`, filter);
  const known = knownFactsOf([...related, ...(await reader.items(filter)).items], caller.profile);

  const content = await withFixedDates(proposed.content, moment);
  const chosen = keyOf({ key: proposed.key ?? '', content, action: undefined }, `${said}\n${content}`, known);
  const existing = known.get(chosen)?.item;
  const key = existing || /-\d+$/.test(chosen) ? chosen : proposed.key;
  const instructionWords = vocabularyOf(STANDING_INSTRUCTION.exec(said)?.[0] ?? '');
  const isInstruction = wordsOf(content).some((word) => isInVocabulary(word, instructionWords));
  return {
    op: 'insert',
    content,
    ...(existing?.key === null ? { supersedes: existing.id } : { key }),
    confidence: STATED_CONFIDENCE,
    ...pinningOf(content, isInstruction ? 'instruction' : 'other'),
  };
}
