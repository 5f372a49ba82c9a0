// Measures `memory.learn` with a real model. Each statement and each change has a profile of its own.
import { openDocket } from '../../dist/index.js';
import { scratch } from '../support.mjs';
import { matches, readCases } from './data.mjs';
import { learnSession, withLearner } from './learning.mjs';

const DAYS_BETWEEN_SESSIONS = 30;
const DENIAL = /\b(no|not|never|cannot|unable|without|avoid\w*|abstain\w*|dislik\w*|hates?)\b|n['’]t\b/i;

const FIGURES = {
  statement: { label: 'statement is stored correctly' },
  change: { label: 'change is caught' },
  replaced: { label: 'change is caught, where the old value was stored' },
};

const states = (fact, { words, negative = false }) =>
  words.every((pattern) => matches(fact, pattern)) && DENIAL.test(fact) === negative;

/**
 * Checks that memory has the new value. The old value may remain only in a fact that denies it or also states the new
 * value.
 */
function isCaught(facts, { old, now }) {
  const affirmed = facts.filter((fact) => !DENIAL.test(fact));
  const stale = affirmed.some((fact) => matches(fact, old) && !matches(fact, now));
  return affirmed.some((fact) => matches(fact, now)) && !stale;
}

/** Learns one sentence. Returns the profile's current facts, and a description of what was stored or refused. */
async function learnSentence(client, content) {
  const { refused, waiting, failure } = await learnSession(client, [{ role: 'user', content }]);
  const problems = [
    ...refused.map((fact) => `refused: ${fact.content} (${fact.reason})`),
    ...waiting.map((fact) => `waiting: ${fact}`),
    ...(failure ? [`failed: ${failure}`] : []),
  ];
  const current = (await client.memory.items()).items.filter(({ validUntil }) => !validUntil);
  const lines = [...current.map((item) => `current: ${item.key}: ${item.content}`), ...problems];
  return { facts: current.map((item) => item.content), account: lines.join('\n') || 'nothing was stored or refused' };
}

export async function measureLearner(half, config, tally, baseUrl) {
  tally.declare(FIGURES);
  const { statements, changes } = readCases('statements', half);
  let now = Date.parse('2026-03-02T10:00:00Z');
  const docket = await openDocket({
    home: scratch(),
    config: {
      ...withLearner(config, { baseUrl, model: 'smol', contextWindow: 4096, maxOutputTokens: 300 }),
      timeZone: 'UTC',
    },
    clock: () => new Date(now),
  });
  function record(figure, held, subject, account) {
    tally.record(figure, held, subject, account);
    if (held) tally.note(`ok [${figure.label}] ${subject}`, account);
  }

  for (const [index, statement] of statements.entries()) {
    const client = docket.as({ profile: `statement-${index}`, role: 'owner' });
    const { facts, account } = await learnSentence(client, statement.say);
    record(
      FIGURES.statement,
      facts.some((fact) => states(fact, statement)),
      `"${statement.say}"`,
      account,
    );
  }
  for (const [index, change] of changes.entries()) {
    const client = docket.as({ profile: `change-${index}`, role: 'owner' });
    const before = await learnSentence(client, change.before);
    now += DAYS_BETWEEN_SESSIONS * 86_400_000;
    const after = await learnSentence(client, change.after);
    const caught = isCaught(after.facts, change);
    const subject = `"${change.before}", then "${change.after}"`;
    record(FIGURES.change, caught, subject, `${before.account}\nthen\n${after.account}`);
    if (before.facts.some((fact) => matches(fact, change.old)))
      tally.record(FIGURES.replaced, caught, subject, after.account);
  }
  await docket.close();
}
