// How long does a packet take over many memory items, beside a plain FTS5 query over the same rows?
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { openDocket } from '../dist/index.js';
import { middle, scratch, seededRandom } from './support.mjs';

const QUESTIONS = 200;
const VOCABULARY = 50_000;
const FUNCTION_WORDS = 'the to and a of i in is that for it with on my was what'.split(' ');

/** Text whose word frequencies follow Zipf's law, with English function words at the top. */
function textMaker(random) {
  const word = () => {
    const rank = Math.floor((VOCABULARY + 2) ** random()) - 1;
    return FUNCTION_WORDS[rank] ?? `${rank.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}ok`;
  };
  return (fewest, most) => Array.from({ length: fewest + Math.floor(random() * (most - fewest)) }, word).join(' ');
}

async function medianTime(questions, ask) {
  const times = [];
  for (const question of questions) {
    const started = performance.now();
    await ask(question);
    times.push(performance.now() - started);
  }
  return middle(times);
}

export async function run(args) {
  const sizes = args.length > 0 ? args.map(Number) : [10_000, 100_000];
  const text = textMaker(seededRandom(1));
  const questions = Array.from({ length: QUESTIONS }, () => text(6, 14));
  const docket = await openDocket({ home: scratch() });
  const { memory, context } = docket.as({ profile: 'bench', role: 'owner' });
  const plain = new Sqlite(join(scratch(), 'plain.db'));
  plain.exec("create virtual table items using fts5(content, tokenize='porter')");
  const select = plain.prepare('select rowid, content from items where items match ? order by bm25(items) limit 100');

  let stored = 0;
  for (const size of sizes) {
    while (stored < size) {
      const contents = Array.from({ length: Math.min(10_000, size - stored) }, () => text(10, 40));
      await memory.commit({ edits: contents.map((content) => ({ op: 'insert', content })) });
      plain.prepare('insert into items select value from json_each(?)').run(JSON.stringify(contents));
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
    console.log(
      `${size} items: packet ${packet.toFixed(1)} ms, FTS5 query ${query.toFixed(1)} ms (${(packet / query).toFixed(2)}×)`,
    );
  }
  plain.close();
  await docket.close();
}
