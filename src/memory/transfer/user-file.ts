import type { Config } from '../../base/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { type Commit, commitsOf } from '../commits/commit.ts';
import { planEdits } from '../commits/plan-edits.ts';
import { submit } from '../commits/submit.ts';
import { revisionsOfCommit } from '../revisions.ts';

/**
 * Fills the block `human` from a USER.md. It commits only if the file has changed since last time, so that running it
 * again undoes no later edit.
 */
export async function initFromUserFile(journal: Journal, config: Config, text: string): Promise<Commit> {
  const content = text
    .replace(/^\ufeff/, '')
    .replaceAll('\r\n', '\n')
    .normalize('NFC')
    .trim();
  const message = 'Fill human from USER.md';
  const proposal = await planEdits(journal, config, { message, edits: [{ op: 'replace', block: 'human', content }] });
  const [change] = proposal.changes;

  const earlier = commitsOf(journal).where('kind', '=', 'init').where('status', '!=', 'rejected');
  const last = await earlier.orderBy('seq', 'desc').limit(1).executeTakeFirst();
  const [written] = last ? await revisionsOfCommit(journal, last.id) : [];
  // A block that has been emptied is filled again, even if the file is unchanged.
  const isAsBefore =
    written?.value?.content === change?.after?.content && (change?.before?.value || last?.status === 'quarantined');
  return submit(journal, config, { ...proposal, kind: 'init', changes: written && isAsBefore ? [] : proposal.changes });
}
