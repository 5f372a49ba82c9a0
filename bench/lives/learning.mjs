// Teaches a profile one session at a time, through `memory.learn`.

/** Adds a learner and review by source to the config. */
export const withLearner = (config, model) => ({
  ...config,
  models: { learner: { api: 'openai', ...model } },
  roles: { summarizer: 'learner' },
  memory: { review: 'by_source' },
});

/**
 * Records a session and learns it. Returns the facts that were refused, the texts of those that wait for review,
 * and a `failure` if the model's whole answer was unusable.
 */
export async function learnSession({ sessions, memory }, messages) {
  const { id } = await sessions.create();
  await sessions.append(id, messages);
  let learned;
  try {
    learned = await memory.learn(id);
  } catch (error) {
    if (error.code !== 'model_error') throw error;
    return { refused: [], waiting: [], failure: error.message };
  }
  const others = await Promise.all(learned.otherCommits.map((commitId) => memory.show(commitId)));
  const waiting = [learned, ...others]
    .filter(({ status }) => status === 'quarantined')
    .flatMap(({ receipt }) => receipt.changes)
    .filter(({ op }) => op !== 'supersede')
    .map(({ before, after }) => (after ?? before).content);
  return { refused: learned.refused, waiting };
}
