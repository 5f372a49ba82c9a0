// How many of the lines that a change edited does the packet for its description hold?
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { openDocket } from '../dist/index.js';
import { average, retrievalFlags, scratch, usage } from './support.mjs';

function shareShown(packet, project, editedLines) {
  const shown = Object.entries(editedLines).flatMap(([path, numbers]) => {
    const lines = readFileSync(join(project, path), 'utf8').split('\n');
    const items = packet.items.filter((item) => item.path === path);
    return numbers.map((number) => {
      let line = Math.min(number, lines.length);
      while (line > 1 && lines[line - 1].trim() === '') line--;
      const item = items.find(({ startLine, endLine }) => startLine <= line && line <= endLine);
      return Number(item !== undefined && packet.parts[item.part].body.includes(lines[line - 1].trim()));
    });
  });
  return shown.length > 0 ? [average(shown)] : [];
}

async function score(repository, file, { context }) {
  const project = scratch();
  execFileSync('git', ['clone', '--quiet', '--shared', '--no-checkout', resolve(repository), project]);
  const shares = [];
  let checkedOut;
  for (const line of readFileSync(file, 'utf8').trim().split('\n')) {
    const { base, query, goldLines } = JSON.parse(line);
    if (base !== checkedOut) execFileSync('git', ['-C', project, 'checkout', '--quiet', '--force', '--detach', base]);
    checkedOut = base;
    shares.push(...shareShown(await context.build({ summary: query, project, maxTokens: 8000 }), project, goldLines));
  }
  console.log(`${basename(file)}: ${(100 * average(shares)).toFixed(1)}% of edited lines, ${shares.length} tasks`);
  return average(shares);
}

export async function run(given) {
  const { positionals: args, config } = retrievalFlags(given);
  if (args.length === 0 || args.length % 2 !== 0)
    usage('code [--semantic] REPOSITORY TASKS.jsonl [REPOSITORY TASKS.jsonl ...]');
  const docket = await openDocket({ home: scratch(), config });
  const client = docket.as({ profile: 'bench', role: 'owner' });
  const scores = [];
  for (let at = 0; at < args.length; at += 2) scores.push(await score(args[at], args[at + 1], client));
  console.log(`mean: ${(100 * average(scores)).toFixed(1)}%`);
  await docket.close();
}
