import { type Config, diffLines, formatHunks, loadConfig } from '../../base/index.ts';
import { createConfig } from '../../setup/index.ts';
import type { Installation } from './installation.ts';

const REVIEWS: Record<Config['memory']['review'], string> = {
  by_source: 'A fact that you stated yourself applies at once, and any other waits for `docket memory review`',
  required: 'Every fact that the agent proposes waits for `docket memory review`',
  unattended: 'Facts that the agent proposes usually need no review',
};

/** Creates config.yaml if there is none, and reports how the facts that an agent proposes are reviewed. */
export async function setUpReview(configFolder: string, dryRun: boolean): Promise<Installation> {
  const noteOn = (review: keyof typeof REVIEWS) => `${REVIEWS[review]} (memory.review: ${review} in config.yaml).`;
  const created = await createConfig(configFolder, { dryRun });
  if (created) {
    const diff = formatHunks(await diffLines('', created.text));
    return {
      changes: [{ path: created.path, purposes: ['review of facts'], status: 'created', diff }],
      notes: [noteOn('by_source')],
    };
  }
  const note = await loadConfig(configFolder, undefined).then(
    ({ memory }) => noteOn(memory.review),
    () => 'config.yaml cannot be read, so the guard will deny every call. Run: docket doctor',
  );
  return { changes: [], notes: [note] };
}
