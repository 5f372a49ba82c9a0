// Measures whether memory returns the facts that are currently true. The people, statements and questions in lives/ are
// made up and model-labelled. Rules may be tuned on the `tune` half. The `report` half is only for reporting.
import { measureLearner } from './lives/learner.mjs';
import { measureQuestions } from './lives/questions.mjs';
import { measureReview } from './lives/review.mjs';
import { Tally } from './lives/tally.mjs';
import { retrievalFlags, usage } from './support.mjs';

const HALVES = ['tune', 'report'];
const LOOPBACK_URL = /^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(\/|$)/;

export async function run(args) {
  const { values, positionals, config } = retrievalFlags(args, {
    half: { type: 'string' },
    learner: { type: 'string' },
    verbose: { type: 'boolean' },
  });
  const { learner, verbose } = values;
  const halves = HALVES.filter((half) => half === (values.half ?? half));
  if (positionals.length > 0 || halves.length === 0 || (learner !== undefined && !LOOPBACK_URL.test(learner))) {
    usage('lives [--semantic] [--half tune|report] [--verbose] [--learner LOOPBACK_BASE_URL]');
  }
  for (const half of halves) {
    const tally = new Tally(verbose);
    if (learner) {
      await measureLearner(half, config, tally, learner);
    } else {
      await measureQuestions(half, config, tally);
      await measureReview(half, config, tally);
    }
    tally.print(`${half} half, ${values.semantic ? 'semantic' : 'lexical'}`);
  }
}
