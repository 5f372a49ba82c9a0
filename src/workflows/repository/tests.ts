import { existsSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import * as z from 'zod';
import { DocketError, nameSchema, privacySchema, type Trust } from '../../base/index.ts';
import { leftOut, SourceFile } from '../../code/index.ts';
import { buildPacket, shownPathOf, type TaskFields } from '../../context/index.ts';
import { isSameLanguage, restoreSecrets, syntaxProblem } from '../../editing/index.ts';
import { codeIn, unusable, wholeText } from '../../models/index.ts';
import { GROUND_RULES } from '../ask.ts';
import { type OpenFile, openFile, prepareWrite } from '../changes.ts';
import type { Run } from '../run.ts';
import { runCommandTool } from '../tools/built-in.ts';
import { callTool, capped } from '../tools/calling.ts';
import { workflow } from '../workflow.ts';
import { excerptSource } from './excerpts.ts';
import { modeOf } from './fixing.ts';
import { apply, attempt, conclude, newTarget, reportSchema, type Target } from './report.ts';
import { commandFor, habitsFor, outcomesIn, type TestHabits } from './test-habits.ts';

const requestSchema = z.strictObject({
  project: z.string().min(1, 'must not be empty'),
  target: nameSchema.describe('A file, or a symbol as name, Class.method or path:name'),
  write: z.boolean().default(false).describe('Write the tests, run them, and have failures mended'),
  out: z
    .string()
    .min(1, 'must not be empty')
    .optional()
    .describe("The new file; by default where the project's habits put it"),
  command: z
    .string()
    .min(1, 'must not be empty')
    .optional()
    .describe('What runs them; by default the framework on the new file'),
  repairs: z.int().min(0).max(10).default(2),
  privacy: privacySchema.optional(),
  guidance: z.string().max(2000).optional(),
});
type Request = z.output<typeof requestSchema>;

const resultSchema = reportSchema.extend({
  framework: z.string(),
  command: z.string(),
  runs: z.int().describe('How often the tests were run'),
  passed: z.boolean().nullable().describe('Null if they were not run'),
  tests: z.array(z.object({ name: z.string(), passed: z.boolean() })),
  output: z.string().describe('Of the last run'),
  trust: z.enum(['agent', 'external']),
});
export type TestReport = z.infer<typeof resultSchema>;

const INSTRUCTIONS = `Write one whole test file, in one fenced block. Follow the framework and the habits of the example test, if there is one.
Test behaviour, with its edge cases. Use no network, and change no file outside a temporary folder. Never copy a [REDACTED:…] placeholder.
${GROUND_RULES}`;
const EXAMPLE_LINES = 80;
const LONGEST_FEEDBACK = 6000;

export const generateTests = workflow({
  name: 'repository.generateTests',
  kind: 'generate-tests',
  summary: "Writes tests in the project's framework and habits, runs them through the guard, and has failures mended.",
  acts: true,
  executedBy: 'write',
  input: requestSchema,
  output: resultSchema,
  describe: (request) => ({ prompt: `Test ${request.target}`, mode: modeOf(request) }),
  async perform(run, request) {
    const files = await run.requireFiles();
    const { subject, habits } = await run.once('habits', () => survey(run, request));
    const command = request.command ?? commandFor(habits, files.project.root);
    const target = newTarget(habits.path, { name: request.target });
    const result: Omit<TestReport, 'targets' | 'diff'> = {
      framework: habits.framework,
      command,
      runs: 0,
      passed: null,
      tests: [],
      output: '',
      trust: 'agent',
    };
    const task = {
      ...subject,
      summary: `Write ${habits.framework} tests for ${request.target}, as the file ${habits.path}.`,
      exclude: [`./${habits.path}`],
    };

    let diff = '';
    await attempt(run, [target], async () => {
      let draft: Draft | undefined;
      for (let round = 0; round <= request.repairs && !result.passed; round++) {
        run.live.onProgress?.(
          round === 0 ? `Drafting ${habits.path}` : `Mending ${habits.path} (${round} of ${request.repairs})`,
        );
        const earlier = draft && { ...draft, output: result.output };
        draft = await run.once(`draft ${round} ${request.write}`, () =>
          writeDraft(run, request, habits, task, target, earlier),
        );
        Object.assign(target, { packetId: draft.packetId, status: request.write ? 'written' : 'proposed' });
        diff = draft.diff;
        if (!request.write) return;
        run.goBeyondShown();
        const { trust } = draft;
        run.live.onProgress?.(`Running ${command}`);
        const { ok, output } = await run.once(`test ${round}`, () =>
          callTool(run, runCommandTool, { command }, { trust }),
        );
        Object.assign(result, { runs: round + 1, passed: ok, tests: outcomesIn(output), output, trust: 'external' });
      }
    });
    const report = conclude(run, [target], [diff]);
    if (result.passed === false && run.record.status === 'done') run.record.status = 'failed';
    return { ...report, ...result };
  },
});

/** A symbol's file is found by building a packet of nothing else. */
async function survey(run: Run, { project, target, out, privacy, guidance }: Request) {
  const files = await run.requireFiles();
  const isFile = existsSync(resolve(files.project.root, target));
  const named = isFile ? { files: [files.locate(target)] } : { target };
  const common = { ...named, project, privacy, taskType: 'test.generate', recall: false };
  const lookUp = () =>
    buildPacket(run.services, run.agent, { ...common, model: 'test_writer', memory: false, maxItems: 1 });
  const source = named.files?.[0] ?? (await lookUp()).items.find(shownPathOf)?.path ?? target;
  const barred = files.rules.bars(source);
  if (barred)
    throw new DocketError('forbidden', `No tests can be made for ${source}: ${leftOut(source, barred).detail}`);
  return {
    habits: habitsFor(files, source, out),
    subject: { ...common, source, instructions: [INSTRUCTIONS, guidance].filter(Boolean).join('\n') },
  };
}

interface Draft {
  packetId: string;
  /** Of the file as it was written. */
  digest: string;
  /** From no file to this one. */
  diff: string;
  /** Of the first packet. A repair has seen only what its own tests printed, and Docket chose its path and command. */
  trust: Trust;
}

async function writeDraft(
  run: Run,
  { write }: Request,
  { path, example }: TestHabits,
  { source, ...task }: TaskFields & { source: string },
  target: Target,
  earlier: (Draft & { output: string }) | undefined,
): Promise<Draft> {
  const files = await run.requireFiles();
  const file = openFile(files, path);
  if (earlier ? (await run.digestOf(file.text)) !== earlier.digest : file.bytes)
    throw new DocketError('conflict', `${path} was changed meanwhile, so it was not written`);
  const sample = example && new SourceFile(example, openFile(files, example).text);
  const excerpts = sample
    ? [{ file: sample, start: 1, end: EXAMPLE_LINES, reason: "shows the project's habits", share: 0.15 }]
    : [];
  const inputs = earlier && [
    { title: `${path}, to be mended`, text: file.text },
    { title: 'What its run printed', text: capped(earlier.output, LONGEST_FEEDBACK), external: true },
  ];
  const { packet, reply } = await run.consult(
    'test_writer',
    { ...task, inputs, parent: earlier?.packetId },
    {
      step: earlier ? undefined : 'first draft',
      sources: [...run.services.sources, excerptSource(files, excerpts, 'example-test')],
      onPacket({ id, taskId, items }) {
        Object.assign(target, { packetId: id, taskId });
        if (!items.some((item) => shownPathOf(item) === source))
          throw new DocketError('remote_not_allowed', `Policy keeps ${source} out of this packet`, {
            hint: 'Use a local model, without --remote.',
          });
      },
    },
  );
  const { code } = codeIn(wholeText(reply, 'tests'), (language) => isSameLanguage(language, extname(path)));
  const text = await checked(run, file, `${code.trim()}\n`);
  const trust = earlier?.trust ?? packet.trust;
  await apply(run, [target], [await prepareWrite(files, file, text)], write, trust);
  const { preview } = await prepareWrite(files, { ...file, text: '', bytes: undefined }, text);
  return { packetId: packet.id, digest: await run.digestOf(text), diff: preview, trust };
}

async function checked(run: Run, { name }: OpenFile, given: string): Promise<string> {
  const problem =
    (await syntaxProblem(name, undefined, given)) ?? (/test|\bit\(/i.test(given) ? undefined : 'it holds no test');
  if (problem) throw unusable('tests', problem);
  return restoreSecrets('', given, (await run.requireFiles()).redact);
}
