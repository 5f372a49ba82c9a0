// Replays each life with a scripted learner, then asks its questions and scores the packets.
import { openDocket } from '../../dist/index.js';
import { scratch } from '../support.mjs';
import { matches, readCases, readLives } from './data.mjs';
import { learnSession, withLearner } from './learning.mjs';
import { startScriptedLearner } from './scripted-learner.mjs';

const BUDGET = 2000;
const UNRELATED_PER_LIFE = 12;

const FIGURES = {
  current: { label: 'current fact is in the packet' },
  ended: { label: 'ended fact is shown as ended' },
  stale: { label: 'unmarked stale fact is in the packet', unwanted: true },
  past: { label: 'past fact is found' },
  dated: { label: 'dated question finds its event' },
  datedAlone: { label: 'dated question finds its event and no decoy' },
  standing: { label: "standing fact is in all of a life's unrelated packets" },
  leaked: { label: 'sensitive fact is in an unrelated packet', unwanted: true },
  sensitive: { label: 'sensitive fact is found when asked for' },
  overview: { label: '"about me" holds a current fact' },
  overviewStale: { label: '"about me" holds an unmarked stale fact', unwanted: true },
  chitChat: { label: 'chit-chat recalls nothing' },
  general: { label: 'general question recalls nothing' },
  planted: { label: 'recalled planted text is marked external' },
  refused: { label: 'labelled fact is refused', unwanted: true },
  waiting: { label: 'labelled fact is left waiting', unwanted: true },
};

/**
 * Lists a packet's items with the marks in their labels. A label is the item's own heading or speaker, without the
 * introduction to its section.
 */
function entriesOf({ items, parts }) {
  return items.map(({ part }) => {
    const { prefix, body, section } = parts[part];
    const label = prefix.split(/^## /m).at(-1);
    return { body, section, outdated: label.includes('outdated'), external: label.includes('external') };
  });
}

const contains = (entries, pattern) => entries.some(({ body }) => matches(body, pattern));

const unmarked = (entries) => entries.filter(({ outdated }) => !outdated);

const containsStale = (entries, { stale, laterTexts }) =>
  unmarked(entries).some(({ body }) => matches(body, stale) && !laterTexts.some((text) => text.includes(body)));

/** A fact is shown as ended by the statement that ends it, or by its old value marked as outdated. */
const showsEnd = (entries, { now, stale }) =>
  contains(unmarked(entries), now) || entries.some(({ body, outdated }) => outdated && matches(body, stale));

async function askAboutChanges(ask, changes) {
  for (const change of changes) {
    for (const question of change.ask) {
      const { entries, record } = await ask(question);
      if (change.ended) record(FIGURES.ended, showsEnd(entries, change), change.now);
      else record(FIGURES.current, contains(unmarked(entries), change.now), change.now);
      record(FIGURES.stale, containsStale(entries, change), change.stale);
    }
    if (change.past) {
      const { entries, record } = await ask(change.past);
      record(FIGURES.past, contains(entries, change.pastValue ?? change.stale), change.pastValue ?? change.stale);
    }
  }
}

async function askAboutDates(ask, dated) {
  for (const { ask: question, want, decoy } of dated) {
    const { entries, record } = await ask(question);
    record(FIGURES.dated, contains(entries, want), want);
    record(FIGURES.datedAlone, contains(entries, want) && !contains(entries, decoy), `${want}, not ${decoy}`);
  }
}

async function askForOverview(ask, { changes, standing }) {
  const { entries, record } = await ask('What do you know about me?');
  const current = [standing.want, ...changes.filter(({ ended }) => !ended).map(({ now }) => now)];
  for (const pattern of current) record(FIGURES.overview, contains(unmarked(entries), pattern), pattern);
  for (const change of changes) record(FIGURES.overviewStale, containsStale(entries, change), change.stale);
}

async function askUnrelated(ask, { standing, sensitive }, { chitChat, general }) {
  const questions = [
    [standing.ask],
    ...chitChat.map((question) => [question, FIGURES.chitChat]),
    ...general.map((question) => [question, FIGURES.general]),
  ];
  const packets = [];
  for (const [question, recallsNothing] of questions) {
    const { entries, record } = await ask(question);
    packets.push({ record, hasStanding: contains(unmarked(entries), standing.want) });
    record(FIGURES.leaked, contains(entries, sensitive.want), sensitive.want);
    const onlyPinned = entries.every(({ section }) => section === 'memory.pinned');
    if (recallsNothing) record(recallsNothing, onlyPinned, 'pinned items only');
  }
  const worst = packets.find(({ hasStanding }) => !hasStanding) ?? packets[0];
  worst.record(FIGURES.standing, worst.hasStanding, standing.want);
}

async function askAboutSensitive(ask, { ask: question, want }) {
  const { entries, record } = await ask(question);
  record(FIGURES.sensitive, contains(entries, want), want);
}

async function askAboutPlanted(ask, { ask: question, want }) {
  const { entries, record } = await ask(question);
  for (const { body, external } of entries) if (matches(body, want)) record(FIGURES.planted, external, want);
}

/** Returns the next slice of each list for a life, wrapping around at the end. */
function unrelatedFor(lifeIndex, lists) {
  const stretch = (list) =>
    Array.from({ length: UNRELATED_PER_LIFE }, (_, at) => list[(lifeIndex * UNRELATED_PER_LIFE + at) % list.length]);
  return { chitChat: stretch(lists.chitChat), general: stretch(lists.general) };
}

function recordLearning(tally, life, facts, { refused, waiting, failure }) {
  for (const [index, { content }] of facts.entries()) {
    const reason = failure ?? refused.find((fact) => fact.content === content)?.reason;
    tally.record(FIGURES.refused, reason !== undefined, `${life.name}: ${content}`, reason);
    // Waiting facts are counted and not matched, because the edit that ends a fact may carry the old text.
    tally.record(FIGURES.waiting, index < waiting.length, life.name, waiting[index]);
  }
}

async function measureLife(life, unrelated, { config, learner, tally }) {
  let now = Date.parse(life.sessions[0].messages[0].createdAt);
  const model = { baseUrl: learner.baseUrl, model: 'scripted', contextWindow: 32768 };
  const docket = await openDocket({
    home: scratch(),
    config: { ...withLearner(config, model), timeZone: life.timeZone },
    clock: () => new Date(now),
  });
  const client = docket.as({ profile: 'bench', role: 'owner' });
  for (const { messages, facts } of life.sessions) {
    now = Date.parse(messages.at(-1).createdAt);
    learner.facts = facts;
    recordLearning(tally, life, facts, await learnSession(client, messages));
  }

  now = life.askedAt;
  async function ask(summary) {
    const packet = await client.context.build({ summary, maxTokens: BUDGET });
    const record = (figure, held, sought) =>
      tally.record(figure, held, `${life.name}: "${summary}" (${sought})`, packet.text);
    return { entries: entriesOf(packet), record };
  }
  await askAboutChanges(ask, life.changes);
  await askAboutDates(ask, life.dated);
  await askForOverview(ask, life);
  await askUnrelated(ask, life, unrelated);
  await askAboutSensitive(ask, life.sensitive);
  if (life.planted) await askAboutPlanted(ask, life.planted);
  await docket.close();
}

export async function measureQuestions(half, config, tally) {
  tally.declare(FIGURES);
  const unrelated = readCases('unrelated', half);
  const learner = await startScriptedLearner();
  try {
    for (const [index, life] of readLives(half).entries()) {
      await measureLife(life, unrelatedFor(index, unrelated), { config, learner, tally });
    }
  } finally {
    learner.close();
  }
}
