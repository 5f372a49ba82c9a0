// These steps add the demo's documents, and the facts that Docket learns about Ana.
import type { DemoContext } from './context.ts';

const handbook = (days: number): string => `# Refunds

A customer may return unopened tea within ${days} days. The refund goes back through the payment gateway.

# Packing

Orders over two kilograms go in two parcels. Matcha travels in a sealed tin.
`;

export async function startHandbook({ owner }: DemoContext): Promise<void> {
  await owner.documents.add({ name: 'handbook.md', content: handbook(14), trusted: true });
  await owner.documents.add({
    name: 'supplier-terms.md',
    content: '# Delivery\n\nThe supplier delivers sencha and oolong on the first Monday of each month.\n',
  });
}

export async function reviseHandbook({ owner }: DemoContext): Promise<void> {
  await owner.documents.add({ name: 'handbook.md', content: handbook(30) });
}

/** Records a message from Ana, lets an agent propose facts from it, and promotes them as Ana. */
async function learn(
  { owner, agent }: DemoContext,
  title: string,
  message: string,
  facts: Record<string, string>,
): Promise<void> {
  const { id } = await owner.sessions.create({ title });
  await owner.sessions.append(id, [
    { role: 'user', name: 'Ana', content: message },
    { role: 'assistant', content: 'Thank you. I will propose that for memory.' },
  ]);
  const edits = Object.entries(facts).map(([key, content]) => ({
    op: 'insert' as const,
    key,
    content,
    confidence: 0.9,
    derivedFrom: [`${id}:1`],
  }));
  const proposal = await agent('assistant', id).memory.commit({ message: 'Note what Ana said of herself', edits });
  await owner.memory.promote(proposal.id);
}

export const introduceAna = (demo: DemoContext): Promise<void> =>
  learn(demo, 'Getting to know Ana', 'I live in Porto, and I do my reviews before ten in the morning.', {
    home: 'Ana lives in Porto.',
    'review-time': 'Ana reviews changes before ten in the morning.',
  });

export const reportMoveToLisbon = (demo: DemoContext): Promise<void> =>
  learn(demo, 'A new address', 'We moved to Lisbon at the weekend, so samples should go there now.', {
    home: 'Ana lives in Lisbon.',
  });
