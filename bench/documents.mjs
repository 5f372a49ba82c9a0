// Times a packet over 1,000 and over 10,000 pages of PDF. --database takes the URL of an empty PostgreSQL database.
import { parseArgs } from 'node:util';
import { openDocket } from '../dist/index.js';
import { pdfOf } from '../test/support/documents.mjs';
import { median, scratch, secondsOf, seededRandom } from './support.mjs';

const SIZES = [1000, 10_000];
const PAGES_PER_FILE = 100;
const QUESTIONS = 100;
const VOCABULARY = 30_000;
const SYLLABLES = [...'bdfgklmnprtvz'].flatMap((consonant) => [...'aiou'].map((vowel) => consonant + vowel));

const wordOf = (rank) =>
  [1, 52, 52 ** 2].map((place) => SYLLABLES[Math.floor(rank / place) % SYLLABLES.length]).join('');

/** Generates a page. Its words follow Zipf's law, so a question has both common and rare words, as prose does. */
function pageOf(number) {
  const seed = seededRandom(`page ${number}`);
  let state = Math.floor(seed() * 2_147_483_646) + 1;
  const next = () => {
    state = (state * 48_271) % 2_147_483_647;
    return wordOf(Math.floor(VOCABULARY ** (state / 2_147_483_647)));
  };
  const words = (count) => Array.from({ length: count }, next).join(' ');
  return [`# ${words(3)}`, ...Array.from({ length: 30 }, () => `${words(12)}.`)];
}

export async function run(args) {
  const { database } = parseArgs({ args, options: { database: { type: 'string' } } }).values;
  const stores = [];
  for (const pages of SIZES) {
    // Two profiles of one PostgreSQL store must be opened with the same keys.
    const home = (database && stores[0]?.home) || scratch();
    const docket = await openDocket({ home, database });
    const client = docket.as({ profile: `pages-${pages}`, role: 'owner' });
    let adding = 0;
    for (let first = 0; first < pages; first += PAGES_PER_FILE) {
      const content = pdfOf(Array.from({ length: PAGES_PER_FILE }, (_, at) => pageOf(first + at)));
      adding += await secondsOf(() => client.documents.add({ name: `${first}.pdf`, content }));
    }
    stores.push({ pages, home, docket, client, adding, times: [], found: 0 });
  }

  // The sizes alternate, so that other load on the machine affects both equally.
  for (let question = -5; question < QUESTIONS; question++) {
    const number = Math.floor(seededRandom(`question ${question}`)() * SIZES[0]);
    const summary = `What about ${pageOf(number)[5].split(' ').slice(0, 6).join(' ')}?`;
    const name = `${number - (number % PAGES_PER_FILE)}.pdf`;
    for (const store of stores) {
      const startedAt = performance.now();
      const { items } = await store.client.context.build({ summary, maxTokens: 4000 });
      if (question < 0) continue;
      store.times.push(performance.now() - startedAt);
      if (items.some((item) => item.name === name && item.page === (number % PAGES_PER_FILE) + 1)) store.found++;
    }
  }

  console.table(
    stores.map(({ pages, adding, times, found }) => ({
      pages,
      'adding (s)': adding.toFixed(1),
      'median packet (ms)': median(times).toFixed(1),
      'p95 (ms)': times.toSorted((a, b) => a - b)[Math.floor(QUESTIONS * 0.95)].toFixed(1),
      'right page in packet': `${found}/${QUESTIONS}`,
    })),
  );
  console.log(`Ratio of the medians: ${(median(stores[1].times) / median(stores[0].times)).toFixed(2)}`);
  for (const { docket } of stores) await docket.close();
}
