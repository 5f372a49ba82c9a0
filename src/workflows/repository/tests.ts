import { existsSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import * as z from 'zod';
import { DocketError, nameSchema, privacySchema, type Trust } from '../../base/index.ts';
import { leftOut, SourceFile } from '../../code/index.ts';
import { buildPacket, shownPathOf, type TaskFields } from '../../context/index.ts';
import { isSameLanguage, restoreSecrets, syntaxProblem } from '../../editing/index.ts';
import { completeTextOf, extractCode, unusableReplyError } from '../../models/index.ts';
import { GROUND_RULES } from '../ask.ts';
import { type OpenFile, openFile, prepareWrite } from '../changes.ts';
import type { WorkflowRun } from '../run.ts';
import { runCommandTool } from '../tools/built-in.ts';
import { callTool, truncateMiddle } from '../tools/calling.ts';
import { workflow } from '../workflow.ts';
import { excerptSource } from './excerpts.ts';
import { modeOf } from './fixing.ts';
import { applyWrites, attempt, finishReport, newTarget, type ReportTarget, reportSchema } from './report.ts';
import { commandFor, conventionsFor, outcomesIn, type TestConventions } from './test-conventions.ts';

const requestSchema = z.strictObject({
  project: z.string().min(1, 'must not be empty'),
  target: nameSchema.describe('A file, or a symbol as name, Class.method or path:name'),
  write: z.boolean().default(false).describe('Writes the tests, runs them, and has the model repair failures'),
  out: z
    .string()
    .min(1, 'must not be empty')
    .optional()
    .describe("The new test file. By default the path follows the project's conventions"),
  command: z
    .string()
    .min(1, 'must not be empty')
    .optional()
    .describe('The command that runs the tests. By default the framework runs the new file'),
  repairs: z.int().min(0).max(10).default(2),
  privacy: privacySchema.optional(),
  guidance: z.string().max(2000).optional(),
});
type TestRequest = z.output<typeof requestSchema>;

const resultSchema = reportSchema.extend({
  framework: z.string(),
  command: z.string(),
  runs: z.int().describe('The number of times that the tests were run'),
  passed: z.boolean().nullable().describe('Whether the tests passed. Null if they were not run'),
  tests: z.array(z.object({ name: z.string(), passed: z.boolean() })),
  output: z.string().describe('The output of the last run'),
  trust: z.enum(['agent', 'external']),
});
export type TestReport = z.infer<typeof resultSchema>;

const INSTRUCTIONS = `Write one whole test file, in one fenced block. Follow the framework and the habits of the example test, if there is one.
Test behaviour, with its edge cases. Use no network, and change no file outside a temporary folder. Never copy a [REDACTED:…] placeholder.
${GROUND_RULES}`;
const EXAMPLE_LINES = 80;
const MAX_FEEDBACK_LENGTH = 6000;

export const generateTests = workflow({
  name: 'repository.generateTests',
  kind: 'generate-tests',
  summary: "Writes tests in the project's framework and style, runs them through the guard, and has failures repaired.",
  acts: true,
  executedBy: 'write',
  input: requestSchema,
  output: resultSchema,
  describe: (request) => ({ prompt: `Test ${request.target}`, mode: modeOf(request) }),
  async perform(run, request) {
    const files = await run.requireFiles();
    const { subject, habits } = await run.once('habits', () => inspectTarget(run, request));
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
      let draft: TestDraft | undefined;
      for (let round = 0; round <= request.repairs && !result.passed; round++) {
        run.live.onProgress?.(
          round === 0 ? `Drafting ${habits.path}` : `Repairing ${habits.path} (${round} of ${request.repairs})`,
        );
        const earlier = draft && { ...draft, output: result.output };
        draft = await run.once(`draft ${round} ${request.write}`, () =>
          writeDraft(run, request, habits, task, target, earlier),
        );
        Object.assign(target, { packetId: draft.packetId, status: request.write ? 'written' : 'proposed' });
        diff = draft.diff;
        if (!request.write) return;
        run.allowUnpreviewedWork();
        const { trust } = draft;
        run.live.onProgress?.(`Running ${command}`);
        const { ok, output } = await run.once(`test ${round}`, () =>
          callTool(run, runCommandTool, { command }, { trust }),
        );
        Object.assign(result, { runs: round + 1, passed: ok, tests: outcomesIn(output), output, trust: 'external' });
      }
    });
    const report = finishReport(run, [target], [diff]);
    if (result.passed === false && run.record.status === 'done') run.record.status = 'failed';
    return { ...report, ...result };
  },
});

/**
 * Finds the source file to test, and the project's test conventions. A symbol's file is found by building a packet with
 * only that symbol.
 */
async function inspectTarget(run: WorkflowRun, { project, target, out, privacy, guidance }: TestRequest) {
  const files = await run.requireFiles();
  const isFile = existsSync(resolve(files.project.root, target));
  const named = isFile ? { files: [files.locate(target)] } : { target };
  const common = { ...named, project, privacy, taskType: 'test.generate', recall: false };
  const lookUp = () =>
    buildPacket(run.services, run.agent, { ...common, model: 'test_writer', memory: false, maxItems: 1 });
  const source = named.files?.[0] ?? (await lookUp()).items.find(shownPathOf)?.path ?? target;
  const exclusion = files.rules.blockingCause(source);
  if (exclusion)
    throw new DocketError('forbidden', `No tests can be made for ${source}: ${leftOut(source, exclusion).detail}`);
  return {
    habits: conventionsFor(files, source, out),
    subject: { ...common, source, instructions: [INSTRUCTIONS, guidance].filter(Boolean).join('\n') },
  };
}

interface TestDraft {
  packetId: string;
  /** The digest of the file as it was written. */
  digest: string;
  /** The diff that creates the file. */
  diff: string;
  /**
   * The trust of the first packet. Repairs keep it, because they add only the output of their own tests, and Docket
   * chose the path and the command.
   */
  trust: Trust;
}

async function writeDraft(
  run: WorkflowRun,
  { write }: TestRequest,
  { path, example }: TestConventions,
  { source, ...task }: TaskFields & { source: string },
  target: ReportTarget,
  earlier: (TestDraft & { output: string }) | undefined,
): Promise<TestDraft> {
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
    { title: 'What its run printed', text: truncateMiddle(earlier.output, MAX_FEEDBACK_LENGTH), external: true },
  ];
  const { packet, reply } = await run.callModel(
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
  const { code } = extractCode(completeTextOf(reply, 'tests'), (language) => isSameLanguage(language, extname(path)));
  const text = await validateTests(run, file, `${code.trim()}\n`);
  const trust = earlier?.trust ?? packet.trust;
  await applyWrites(run, [target], [await prepareWrite(files, file, text)], write, trust);
  const { preview } = await prepareWrite(files, { ...file, text: '', bytes: undefined }, text);
  return { packetId: packet.id, digest: await run.digestOf(text), diff: preview, trust };
}

async function validateTests(run: WorkflowRun, { name }: OpenFile, given: string): Promise<string> {
  const problem =
    (await syntaxProblem(name, undefined, given)) ?? (/test|\bit\(/i.test(given) ? undefined : 'it holds no test');
  if (problem) throw unusableReplyError('tests', problem);
  return restoreSecrets('', given, (await run.requireFiles()).redact);
}
