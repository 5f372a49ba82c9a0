/**
 * An agent's request to forget is a commit, and so can be rolled back. It deletes the live items, and adds one item that
 * lists the messages and earlier facts that recall must pass over.
 */
import { type Config, newId, plural } from '../base/index.ts';
import type { Journal } from '../ledger/index.ts';
import type { Commit } from './commits/commit.ts';
import { submit } from './commits/submit.ts';
import type { MemoryChange } from './model.ts';
import { currentRevisions } from './revisions.ts';
import { GLOBAL } from './settings.ts';

export async function hide(
  journal: Journal,
  config: Config,
  { items, messages }: { items: string[]; messages: string[] },
): Promise<Commit> {
  const { now, caller } = journal;
  const id = newId();
  const live = [...(await currentRevisions(journal, items)).values()].filter(({ value }) => value);
  const request: MemoryChange = {
    target: newId(),
    before: undefined,
    after: {
      content: `At the user's request, ${plural(items.length, 'item')} and ${plural(messages.length, 'message')} are kept out of recall.`,
      title: 'Request to forget',
      tags: [],
      key: null,
      tier: 'episodic',
      namespace: GLOBAL,
      // A confidence of 0 keeps this item itself out of packets and searches.
      confidence: 0,
      pinned: false,
      createdAt: now,
      updatedAt: now,
      expiresAt: null,
      hides: [...items, ...messages],
      provenance: {
        trust: 'agent',
        actor: caller.actor,
        role: caller.role,
        commitId: id,
        sessionId: caller.sessionId,
        derivedFrom: [],
        promotedBy: null,
      },
    },
  };
  const changes = [...live.map((before) => ({ target: before.target, before, after: null })), request];
  return submit(journal, config, {
    id,
    kind: 'forget',
    message: 'Forget at the request of the user',
    changes,
    trust: 'agent',
  });
}
