// A worker that runs the product's own ranking on tasks, and writes every candidate's signals as rows for fit.py.
import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { editedLines, workTreeFor } from './work-trees.mjs';

const SHORTLIST_ROWS = 100;
/** The heading and the code fence of an item take about this many tokens, not counting its path. */
const FRAME_TOKENS = 10;

/** A table of 32-bit numbers with named columns. */
class Table {
  columns = undefined;
  rows = [];

  add(row) {
    this.columns ??= Object.keys(row);
    this.rows.push(Float32Array.from(Object.values(row)));
  }

  bytes() {
    return Buffer.concat(this.rows.map((row) => Buffer.from(row.buffer)));
  }
}

const hashToFraction = (text) => hash('sha1', text, 'buffer').readUInt32BE() / 2 ** 32;
const titleOf = (query) => query.split('\n')[0];

async function measureRepository({ repo, tasks, gitDirs, work }) {
  const docket = await import(pathToFileURL(join(work, 'bundle', 'internals.js')));
  const folders = { cache: join(work, 'cache'), data: join(work, 'data'), config: join(work, 'config') };
  const config = { maxFileBytes: 2 ** 20, forbidden: [], localOnly: [], exclude: [] };
  const open = docket.projectOpener({ config, folders, indexKey: Buffer.alloc(32) });
  const scope = { privacy: 'local_only', local: false, roots: [], include: [], exclude: [], maxTokens: 8000 };
  const tables = Object.fromEntries(['shortlist', 'file', 'chunk', 'test'].map((name) => [name, new Table()]));
  const described = [];
  const sizes = new WeakMap();

  function tokensOf(file, chunk) {
    if (!sizes.has(chunk))
      sizes.set(chunk, docket.o200k.count(file.lines.slice(chunk.start - 1, chunk.end).join('\n')) + 1);
    return sizes.get(chunk);
  }

  async function measure(project, given, query) {
    const wording = docket.readWording(query, { type: 'general', namesCode: false });
    const ranking = await docket.retrieve(project, docket.parseQuery(wording, query, project.workspace.index));
    const task = described.length;
    const edited = editedLines(given, project.workspace.project.root);
    // Packets are simulated for the curated tasks and a sample of the generated ones. A simulation needs every chunk.
    const isScored = edited.length > 0 && (!given.isGenerated || hashToFraction(`scored ${query}`) < 0.1);
    const hasTests = given.tests?.length > 0;
    const set = given.isGenerated ? 'made' : given.set;
    described.push({ repo, set, title: titleOf(query), tokens: docket.o200k.count(query), isScored, hasTests });
    if (edited.length === 0) return;

    const shareIn = (path, { start, end } = { start: 1, end: Number.POSITIVE_INFINITY }) =>
      edited.filter(([other, line]) => other === path && start <= line && line <= end).length / edited.length;
    for (const { indexed, signals } of ranking.shortlist.files.slice(0, SHORTLIST_ROWS)) {
      tables.shortlist.add({ task, target: shareIn(indexed.path), ...signals });
    }
    for (const [file, { opened, signals, chunks }] of ranking.files.entries()) {
      const { path } = opened.file;
      tables.file.add({ task, file, target: shareIn(path), ...signals });
      const frame = FRAME_TOKENS + docket.o200k.count(path);
      for (const { match, signals } of isScored || shareIn(path) > 0 ? chunks : []) {
        const tokens = isScored ? tokensOf(opened.file, match.chunk) : 0;
        tables.chunk.add({ task, file, tokens, frame, target: shareIn(path, match.chunk), ...signals });
      }
    }
    const tests = hasTests ? docket.rankTests(project, docket.focusOfRanking(ranking), ranking.shortlist) : [];
    for (const { file, signals } of tests) {
      tables.test.add({ task, target: Number(given.tests.includes(file.path)) / given.tests.length, ...signals });
    }
  }

  for (const base of new Set(tasks.map((task) => task.base))) {
    const folder = workTreeFor({ repo, base }, gitDirs);
    await open({ task: scope }, await docket.openProject(folder), async (project) => {
      for (const task of tasks.filter((one) => one.base === base)) {
        // Users often type one line, so some commit messages lose their body.
        const isShortened = task.isGenerated && hashToFraction(`short ${task.query}`) < 0.3;
        await measure(project, task, isShortened ? titleOf(task.query) : task.query);
      }
    });
  }

  const folder = join(work, 'rows', repo.replace('/', '+'));
  mkdirSync(folder, { recursive: true });
  for (const [name, table] of Object.entries(tables)) writeFileSync(join(folder, `${name}.f32`), table.bytes());
  const columns = Object.fromEntries(Object.entries(tables).map(([name, table]) => [name, table.columns ?? []]));
  writeFileSync(join(folder, 'about.json'), JSON.stringify({ tasks: described, columns }));
}

process.on('message', (job) => measureRepository(job).then(() => process.send('done')));
