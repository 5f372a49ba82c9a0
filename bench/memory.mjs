// Measures the time to build a packet over many memory items, compared with a plain FTS5 query over the same rows.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { openDocket } from '../dist/index.js';
import { average, median, scratch, seededRandom } from './support.mjs';

const QUESTIONS = 200;
const VOCABULARY = 50_000;
const FUNCTION_WORDS = 'the to and a of i in is that for it with on my was what'.split(' ');

/**
 * Returns a generator of text whose word frequencies follow Zipf's law. English function words are the most frequent.
 */
function textMaker(random) {
  const word = () => {
    const rank = Math.floor((VOCABULARY + 2) ** random()) - 1;
    return FUNCTION_WORDS[rank] ?? `${rank.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}ok`;
  };
  return (fewest, most) => Array.from({ length: fewest + Math.floor(random() * (most - fewest)) }, word).join(' ');
}

/** Scores every item with BM25 and Docket's constants. Postings are kept only for the words of the questions. */
function exhaustiveSearch(questions) {
  const wordsOf = (question) => question.split(' ').filter((word) => !FUNCTION_WORDS.includes(word));
  const postings = new Map(questions.flatMap(wordsOf).map((word) => [word, []]));
  const lengths = [];
  const weightOf = (word, count, length, averageLength) =>
    (Math.log(1 + (lengths.length - postings.get(word).length / 2 + 0.5) / (postings.get(word).length / 2 + 0.5)) *
      count *
      2.2) /
    (count + 1.2 * (0.25 + (0.75 * length) / averageLength));
  const countIn = (words, word) => words.filter((other) => other === word).length;
  return {
    add(content) {
      const words = content.split(' ');
      for (const word of new Set(words)) postings.get(word)?.push(lengths.length, countIn(words, word));
      lengths.push(words.length);
    },
    /** Returns the share of the ten best results that `found` covers. An item that ties with the tenth best counts. */
    shareOfBest(question, found) {
      const [asked, averageLength] = [wordsOf(question), average(lengths)];
      const boost = (word) => 2 - 1 / countIn(asked, word);
      const scores = new Float64Array(lengths.length);
      for (const word of new Set(asked)) {
        const list = postings.get(word);
        for (let at = 0; at < list.length; at += 2)
          scores[list[at]] += boost(word) * weightOf(word, list[at + 1], lengths[list[at]], averageLength);
      }
      const best = scores.filter(Boolean).sort().slice(-10);
      const scoreOf = (words) =>
        [...new Set(asked)].reduce(
          (total, word) => total + boost(word) * weightOf(word, countIn(words, word), words.length, averageLength),
          0,
        );
      return best.length === 0
        ? 1
        : found.filter((content) => scoreOf(content.split(' ')) >= best[0] - 1e-9).length / best.length;
    },
  };
}

async function medianTime(questions, ask) {
  const times = [];
  for (const question of questions) {
    const started = performance.now();
    await ask(question);
    times.push(performance.now() - started);
  }
  return median(times);
}

export async function run(args) {
  const sizes = args.length > 0 ? args.map(Number) : [10_000, 100_000];
  const text = textMaker(seededRandom(1));
  const questions = Array.from({ length: QUESTIONS }, () => text(6, 14));
  // The clock is fixed, because the items' ages would otherwise reorder close matches.
  const now = Date.now();
  const docket = await openDocket({ home: scratch(), clock: () => now });
  const { memory, context } = docket.as({ profile: 'bench', role: 'owner' });
  const plain = new Sqlite(join(scratch(), 'plain.db'));
  plain.exec("create virtual table items using fts5(content, tokenize='porter')");
  const select = plain.prepare('select rowid, content from items where items match ? order by bm25(items) limit 100');

  const exhaustive = exhaustiveSearch(questions);

  let stored = 0;
  for (const size of sizes) {
    while (stored < size) {
      const contents = Array.from({ length: Math.min(10_000, size - stored) }, () => text(10, 40));
      await memory.commit({ edits: contents.map((content) => ({ op: 'insert', content })) });
      plain.prepare('insert into items select value from json_each(?)').run(JSON.stringify(contents));
      for (const content of contents) exhaustive.add(content);
      stored += contents.length;
    }
    const build = (summary) => context.build({ summary });
    await medianTime(
      Array.from({ length: 50 }, () => text(6, 14)),
      build,
    );
    const packet = await medianTime(questions, build);
    const query = await medianTime(questions, (words) =>
      select.all(words.replace(/\S+/g, '"$&"').replaceAll(' ', ' OR ')),
    );
    const shares = [];
    for (const question of questions)
      shares.push(
        exhaustive.shareOfBest(
          question,
          (await memory.search(question)).map(({ content }) => content),
        ),
      );
    console.log(
      `${size} items: packet ${packet.toFixed(1)} ms, FTS5 query ${query.toFixed(1)} ms (${(packet / query).toFixed(2)}×); ${(100 * average(shares)).toFixed(1)}% of the exhaustive top 10`,
    );
  }
  plain.close();
  await docket.close();
}
