import { extname } from 'node:path';
import { DocketError, isRecord, tryParseJson } from '../../../base/index.ts';
import { withClient } from '../client.ts';
import { reportChanges, reportCode, reportPlan, reportTests, reportTool } from '../describe-runs.ts';
import { readFileOrStdin } from '../input.ts';
import { type GlobalOptions, print, table } from '../output.ts';
import { withRun } from '../running.ts';
import { type ScopeOptions, scopeFrom, textFrom } from '../scope.ts';
import { type QuestionOptions, questionFrom, reportAnswer } from './ask.ts';

interface CodeOptions extends ScopeOptions {
  skipReview?: boolean;
  reviewOnly?: string;
  language?: string;
  session?: string;
}

export async function code(options: CodeOptions, words: string[]): Promise<void> {
  const { skipReview, reviewOnly, session: sessionId } = options;
  const scope = await scopeFrom(options, words.join(' '));
  const prompt = await textFrom(words.join(' '));
  const given = reviewOnly === undefined ? undefined : (await readFileOrStdin(reviewOnly)).text;
  const language = options.language ?? (extname(reviewOnly ?? '').slice(1) || undefined);
  reportCode(
    options,
    await withRun(options, ({ runner }, live) =>
      runner.code(prompt, { ...scope, ...live, review: !skipReview, code: given, language, sessionId }),
    ),
  );
}

export async function study(
  options: QuestionOptions & { style?: 'normal' | 'short' | 'deep' | 'quiz' },
  words: string[],
): Promise<void> {
  const question = await questionFrom(options, words.join(' '));
  const prompt = await textFrom(words.join(' '));
  reportAnswer(
    options,
    await withRun(options, ({ runner }, live) => runner.study(prompt, { ...question, ...live, style: options.style })),
  );
}

export async function automation(options: ScopeOptions & { execute?: boolean }, words: string[]): Promise<void> {
  const scope = await scopeFrom(options, words.join(' '));
  const prompt = await textFrom(words.join(' '));
  reportPlan(
    options,
    await withRun(options, ({ runner }, live) =>
      runner.automation(prompt, { ...scope, ...live, execute: options.execute }),
    ),
  );
}

export async function listTools(options: GlobalOptions): Promise<void> {
  print(options, await withClient(options, ({ tools }) => tools.list()), (tools) =>
    table(
      tools.map(({ name, inputSchema, description }) => [
        name,
        Object.keys(Object(inputSchema.properties)).join(', '),
        description,
      ]),
    ),
  );
}

export async function callTool(
  options: GlobalOptions & { arg?: string[]; project?: string },
  name: string,
  json = '{}',
): Promise<void> {
  const input = tryParseJson(await textFrom(json));
  if (!isRecord(input))
    throw new DocketError('invalid_input', 'The arguments must be a JSON object', {
      hint: 'Or give each as --arg NAME=TEXT.',
    });
  await withRun(options, async ({ tools }, live) => {
    const properties = (await tools.list()).find((tool) => tool.name === name)?.inputSchema.properties;
    const named = (options.arg ?? []).map((pair) => argumentFrom(pair, Object(properties)));
    reportTool(
      options,
      await tools.call(name, { ...input, ...Object.fromEntries(named) }, { ...live, project: options.project ?? '.' }),
    );
  });
}

/**
 * Parses one `--arg NAME=TEXT`. The value is parsed as JSON where possible, unless the tool's schema expects a string.
 */
function argumentFrom(pair: string, properties: Record<string, { type?: string }>): [string, unknown] {
  const [, name, text = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (name === undefined) throw new DocketError('invalid_input', '--arg takes NAME=TEXT');
  return [name, properties[name]?.type === 'string' ? text : (tryParseJson(text) ?? text)];
}

const REPORTS: Record<string, (options: GlobalOptions, result: never) => void> = {
  ask: reportAnswer,
  chat: reportAnswer,
  study: reportAnswer,
  code: reportCode,
  automation: reportPlan,
  tools: reportTool,
  'generate-tests': reportTests,
};

export async function resume(options: GlobalOptions & { execute?: boolean }, id: string): Promise<void> {
  const { kind, result } = await withRun(options, ({ runner }, live) =>
    runner.resume(id, { ...live, execute: options.execute }),
  );
  (REPORTS[kind] ?? reportChanges)(options, result as never);
}
