// Measures how much of the evidence for a question about earlier conversations is in the packet for that question.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import Sqlite from 'better-sqlite3';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { openDocket, scorePacket } from '../dist/index.js';
import { average, retrievalFlags, scratch, usage } from './support.mjs';

const BUDGET = 2000;

/** Wraps a baseline's text as a packet, so that it is scored in the same way as Docket's. */
const asPacket = (body) => ({ items: [{ kind: 'message', part: 0 }], parts: [{ body }] });

const linesOf = (sessions) =>
  sessions
    .flat()
    .map(({ name, role, content, createdAt }) => `${createdAt.slice(0, 10)} ${name ?? role}: ${content}\n`);

function plainSearch(lines) {
  const db = new Sqlite(':memory:');
  db.exec("create virtual table messages using fts5(line, tokenize='porter')");
  db.prepare('insert into messages select value from json_each(?)').run(JSON.stringify(lines));
  const select = db.prepare('select line from messages where messages match ? order by rank limit 200').pluck();
  return (query) =>
    select.all(
      query
        .match(/\w+/g)
        .map((word) => `"${word}"`)
        .join(' OR '),
    );
}

/** Joins the messages that fit in the budget, in the order in which a baseline's search returned them. */
function fill(query, lines) {
  let left = BUDGET - countTokens(query);
  const fitting = lines.filter((line) => {
    const tokens = countTokens(line);
    if (tokens > left) return false;
    left -= tokens;
    return true;
  });
  return fitting.join('');
}

export async function run(args) {
  const { positionals: files, config, values } = retrievalFlags(args, { mem0: { type: 'string' } });
  if (files.length === 0) usage('recall [--semantic] [--mem0 FOLDER] CONVERSATIONS.json ...');
  const peers = { 'plain FTS5': plainSearch };
  if (values.mem0) peers.mem0 = await (await import('./mem0.mjs')).loadMem0(values.mem0, config.retrieval);
  for (const file of files) {
    const docket = await openDocket({ home: scratch(), config });
    const shares = Object.fromEntries(['Docket', ...Object.keys(peers)].map((name) => [name, []]));
    for (const [index, { sessions, questions }] of JSON.parse(readFileSync(file, 'utf8')).entries()) {
      const client = docket.as({ profile: `bench-${index}`, role: 'owner' });
      for (const messages of sessions) await client.sessions.append((await client.sessions.create()).id, messages);
      const searches = [];
      for (const [name, build] of Object.entries(peers)) searches.push([name, await build(linesOf(sessions))]);
      for (const { query, evidence } of questions) {
        const texts = evidence.map(([session, at]) => ({ text: sessions[session][at].content }));
        const score = (packet) => average(scorePacket(packet, texts));
        shares.Docket.push(score(await client.context.build({ summary: query, maxTokens: BUDGET })));
        for (const [name, search] of searches) shares[name].push(score(asPacket(fill(query, await search(query)))));
      }
    }
    await docket.close();
    const figures = Object.entries(shares).map(([name, own]) => `${name} ${(100 * average(own)).toFixed(1)}%`);
    console.log(`${basename(file)}, ${shares.Docket.length} questions: ${figures.join(', ')}`);
  }
}
