// Measures the speed of `redact` on source code, compared with secretlint's recommended preset.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { extname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { redact } from '../dist/index.js';
import { median, usage } from './support.mjs';

/** The two scanners alternate. A small project gets more rounds, so that both medians measure JIT-compiled code. */
const MIN_ROUNDS = 15;
const MIN_MEGABYTES = 50;

/** Measures CPU time, which excludes other work on a busy machine. */
async function cpuSecondsOf(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

export async function run(args) {
  const { values, positionals: projects } = parseArgs({
    args,
    options: { secretlint: { type: 'string' } },
    allowPositionals: true,
  });
  if (!values.secretlint || projects.length === 0)
    usage('redact --secretlint FOLDER_WHERE_IT_IS_INSTALLED PROJECT ...');
  const load = (name) =>
    import(pathToFileURL(createRequire(resolve(values.secretlint, 'index.js')).resolve(name)).href);
  const [{ lintSource }, { creator }] = await Promise.all([
    load('@secretlint/core'),
    load('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  const config = { rules: [{ id: '@secretlint/secretlint-rule-preset-recommend', rule: creator }] };

  for (const project of projects) {
    const files = execFileSync('git', ['ls-files', '-z'], { cwd: project, encoding: 'utf8', maxBuffer: 2 ** 28 })
      .split('\0')
      .filter((path) => /\.(tsx?|js|py|go|java|rs)$/.test(path))
      .map((filePath) => ({
        filePath,
        ext: extname(filePath),
        contentType: 'text',
        content: readFileSync(join(project, filePath), 'utf8'),
      }));
    const megabytes = files.reduce((total, { content }) => total + Buffer.byteLength(content), 0) / 1e6;
    const scans = [
      ({ content }) => redact(content),
      (source) => lintSource({ source, options: { config, noPhysicFilePath: true } }),
    ];
    const rounds = [];
    for (let round = 0; round < Math.max(MIN_ROUNDS, MIN_MEGABYTES / megabytes); round++) {
      const times = [];
      for (const scan of scans) {
        times.push(
          await cpuSecondsOf(async () => {
            for (const file of files) await scan(file);
          }),
        );
      }
      rounds.push(times);
    }
    const [ours, theirs] = scans.map((_, at) => megabytes / median(rounds.map((times) => times[at])));
    const [ourFirst, theirFirst] = rounds[0];
    console.log(
      `${project}, ${megabytes.toFixed(1)} MB: Docket ${ours.toFixed(1)} MB/s, secretlint ${theirs.toFixed(1)} MB/s (${(ours / theirs).toFixed(1)}×; first round ${(theirFirst / ourFirst).toFixed(1)}×)`,
    );
  }
  // On a normal exit, secretlint's profiler processes every mark that it made, which takes longer than the benchmark.
  process.exit();
}
