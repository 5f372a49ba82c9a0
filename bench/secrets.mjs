// Measures how many of other secret scanners' examples `redact` masks, and how much ordinary text it masks.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { redact } from '../dist/index.js';
import { READERS } from './scanners/examples.mjs';
import { usage } from './support.mjs';

/**
 * Matches dummy values, such as repeated characters or the word "password", which Docket deliberately does not mask.
 */
const DUMMY = /(.)\1{7}|x{4}|X{4}|:pass(word)?@/;

const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;

function scoreExamples(examples, listsMisses) {
  const read = examples.filter(({ isUnread }) => !isUnread);
  const results = read.map(({ set, rule, text, spans }) => {
    const { findings } = redact(text);
    const isFound = spans.some(([from, to]) => findings.some(({ start, end }) => start < to && end > from));
    const isDummy = spans.some((span) => DUMMY.test(text.slice(...span)));
    if (listsMisses && !isFound && !isDummy) console.log(`missed ${rule}: ${excerpt(text, ...spans[0])}`);
    return { set, isFound, isDummy };
  });
  const share = (some) => `${percent(some.filter(({ isFound }) => isFound).length, some.length)} of ${some.length}`;
  for (const name of new Set(results.map(({ set }) => set))) {
    const all = results.filter(({ set }) => set === name);
    console.log(`${name}: ${share(all)} masked; without dummies, ${share(all.filter(({ isDummy }) => !isDummy))}`);
  }
  if (read.length < examples.length) console.log(`  ${examples.length - read.length} more could not be read`);
}

const excerpt = (text, start, end) =>
  JSON.stringify(
    `${text.slice(Math.max(0, start - 60), start)}«${text.slice(start, end).slice(0, 100)}»${text.slice(end, end + 15)}`,
  );

function countMasks(folder, pattern, listsMasks) {
  let [masks, bytes] = [0, 0];
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (!entry.isFile() || !pattern.test(path)) continue;
    const text = readFileSync(path, 'utf8');
    const { findings } = redact(text);
    bytes += Buffer.byteLength(text);
    masks += findings.length;
    if (listsMasks)
      for (const { start, end } of findings) console.log(`masked ${entry.name}: ${excerpt(text, start, end)}`);
  }
  console.log(`${folder}: ${masks} masks in ${(bytes / 1e6).toFixed(1)} MB`);
}

export function run(args) {
  const checkouts = Object.fromEntries(Object.keys(READERS).map((name) => [name, { type: 'string' }]));
  const { values, positionals: folders } = parseArgs({
    args,
    options: { ...checkouts, files: { type: 'string', default: '' }, list: { type: 'boolean' } },
    allowPositionals: true,
  });
  const given = Object.keys(READERS).filter((name) => values[name]);
  if (given.length + folders.length === 0)
    usage(
      `secrets [--${Object.keys(READERS).join('|--')} CHECKOUT]... [--files REGEX] [--list] [FOLDER_WITHOUT_SECRETS]...`,
    );
  for (const name of given) scoreExamples([...READERS[name](values[name])], values.list);
  for (const folder of folders) countMasks(folder, new RegExp(values.files), values.list);
}
