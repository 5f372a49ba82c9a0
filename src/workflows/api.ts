import type * as z from 'zod';
import { type Live, type Page, type RunOperation, splitLiveOptions } from '../base/index.ts';
import type { ToolOffer } from '../context/index.ts';
import { type Answer, ask, study } from './ask.ts';
import { type Automation, automation } from './automation.ts';
import { chat, type Turn } from './chat.ts';
import { type Coded, code } from './coding.ts';
import * as history from './history/operations.ts';
import type { RunRecord, RunSummary } from './history/record.ts';
import type { SessionEvent } from './history/session-event.ts';
import { type Learned, learn } from './learning/learn.ts';
import { fixDocstrings } from './repository/docstrings.ts';
import { generateCode } from './repository/edits.ts';
import { fixHeaders } from './repository/headers.ts';
import type { Report } from './repository/report.ts';
import { generateTests, type TestReport } from './repository/tests.ts';
import type { WorkflowServices } from './services.ts';
import type { ToolResult } from './tools/calling.ts';
import { callDirectly, listTools } from './tools/direct.ts';
import { importText } from './transcripts/operations.ts';
import type { WithRunId } from './workflow.ts';

export type WorkflowOptions<Of extends { input: z.ZodType }, Given extends string = never> = Omit<
  z.input<Of['input']>,
  Given
> &
  Live;

/**
 * Runs tasks with a model. Each run is recorded in `history`. By default its packets are `local_only`, and include code
 * only with `project`.
 */
export interface RunnerApi {
  /**
   * Answers a question from the project and memory. `model` defaults to the role `default`.
   *
   * @example
   * const { text } = await client.runner.ask('How are cookies parsed?', { project: '.' });
   */
  ask(prompt: string, options?: WorkflowOptions<typeof ask, 'prompt'>): Promise<WithRunId<Answer>>;
  /**
   * Takes one turn of a conversation, in which the model can use memory. Without a `sessionId`, it uses the caller's
   * session or starts one. `model` defaults to the role `default`.
   *
   * @example
   * const { sessionId } = await client.runner.chat('I am planning a trip to Madeira.');
   * const { text } = await client.runner.chat('What should I pack?', { sessionId });
   */
  chat(prompt: string, options?: WorkflowOptions<typeof chat, 'prompt'>): Promise<WithRunId<Turn>>;
  /**
   * Asks a model to explain a topic. `model` defaults to the role `tutor`, and `style` to `normal`.
   *
   * @example
   * const { text } = await client.runner.study('Cookie parsing', { project: '.', style: 'quiz' });
   */
  study(prompt: string, options?: WorkflowOptions<typeof study, 'prompt'>): Promise<WithRunId<Answer>>;
  /**
   * Asks the `coder` model to write code. By default the `judge` model scores it, and doubtful code is escalated to the
   * `reviewer`. No file is written.
   *
   * @example
   * const { code, escalated } = await client.runner.code('Write a function that formats a cookie', { project: '.' });
   */
  code(prompt: string, options?: WorkflowOptions<typeof code, 'prompt'>): Promise<WithRunId<Coded>>;
  /**
   * Plans a task as tool calls and rates each. It runs them only with `execute`. A step that fails, is refused or needs
   * approval is reported in the result's `status`, not as an error.
   *
   * @example
   * const { steps } = await client.runner.automation('List the source files', { project: '.' });
   */
  automation(prompt: string, options?: WorkflowOptions<typeof automation, 'prompt'>): Promise<WithRunId<Automation>>;
  /**
   * Resumes a run without repeating its finished steps. A run that only showed a preview needs `execute`. `result` has
   * the same shape as the result of a new run of that `kind`.
   *
   * @example
   * const { runId } = await client.runner.automation('List the source files', { project: '.' });
   * const { result } = await client.runner.resume(runId, { execute: true });
   */
  resume(
    id: string,
    options?: WorkflowOptions<typeof history.resume, 'id'>,
  ): Promise<{ kind: string; result: Record<string, unknown> }>;
}

/**
 * Workflows that change a repository. Each returns a diff, and writes files only with `write`. A target that fails is
 * listed in the report, and does not stop the others.
 */
export interface RepositoryApi {
  /**
   * Documents the functions, methods and classes that have no documentation. `paths` defaults to the whole project.
   *
   * @example
   * const { diff } = await client.repository.fixDocstrings({ project: '.', paths: ['src'] });
   */
  fixDocstrings(options: WorkflowOptions<typeof fixDocstrings>): Promise<WithRunId<Report>>;
  /**
   * Adds or corrects file headers from a template. `paths` defaults to the whole project, and `template` to
   * `headers.template` in config.
   *
   * @example
   * const { diff } = await client.repository.fixHeaders({ project: '.', template: 'Copyright {year} Example Ltd' });
   */
  fixHeaders(options: WorkflowOptions<typeof fixHeaders>): Promise<WithRunId<Report>>;
  /**
   * Writes tests for a file or a symbol. With `write`, it also runs them and asks the model to repair failures.
   * `repairs` defaults to 2.
   *
   * @example
   * const { diff } = await client.repository.generateTests('src/cookie.ts', { project: '.' });
   */
  generateTests(
    target: string,
    options: WorkflowOptions<typeof generateTests, 'target'>,
  ): Promise<WithRunId<TestReport>>;
  /**
   * Makes the edits that a prompt asks for. If they do not apply, the model is asked again. `repairs` defaults to 1.
   *
   * @example
   * const { diff } = await client.repository.generateCode('Keep empty cookies in parseCookie', { project: '.' });
   */
  generateCode(prompt: string, options: WorkflowOptions<typeof generateCode, 'prompt'>): Promise<WithRunId<Report>>;
}

/** Lists and calls the built-in tools, and those that were passed to `openDocket`. */
export interface ToolsApi {
  /**
   * Lists the available tools, with the schemas of their input.
   *
   * @example
   * for (const { name, description } of await client.tools.list()) console.log(name, description);
   */
  list(): Promise<ToolOffer[]>;
  /**
   * Calls a tool through the guard. `input` defaults to `{}`. A tool that fails returns `ok: false`. If the guard
   * refuses the call, an error is thrown.
   *
   * @example
   * const { ok, output } = await client.tools.call('read_file', { path: 'src/cookie.ts' }, { project: '.' });
   */
  call(
    name: string,
    input?: unknown,
    options?: WorkflowOptions<typeof callDirectly, 'name' | 'input'>,
  ): Promise<WithRunId<ToolResult>>;
}

/** Reads the records of past runs, and the events of sessions. */
export interface HistoryApi {
  /**
   * Returns a session as a timeline of events, oldest first. By default a page covers 50 messages.
   *
   * @example
   * const secrets = (await client.history.events('last')).items.filter(({ kind }) => kind === 'secret');
   */
  events(
    sessionId: string,
    page?: Omit<z.input<typeof history.events.input>, 'sessionId'>,
  ): Promise<Page<SessionEvent>>;
  /**
   * Lists runs, newest first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.history.list({ kind: 'ask' });
   */
  list(filter?: z.input<typeof history.list.input>): Promise<Page<RunSummary>>;
  /**
   * Returns the record of a run, given its id, the start of its id, or `last`.
   *
   * @example
   * const { prompt, status, outputs } = await client.history.get('last');
   */
  get(id: string): Promise<RunRecord>;
}

/** The method of `client.memory` that extracts facts from a conversation. */
export interface LearningApi {
  /**
   * Asks the `summarizer` model to extract facts from a session, and commits them as an agent. By default it skips the
   * messages that an earlier call has read. Check `status`, because the commit may be waiting for review.
   *
   * @example
   * const { id } = await client.sessions.create();
   * await client.sessions.append(id, [{ role: 'user', content: 'I moved to Lisbon last week.' }]);
   * const { status } = await client.memory.learn(id);
   */
  learn(sessionId: string, options?: WorkflowOptions<typeof learn, 'sessionId'>): Promise<WithRunId<Learned>>;
}

export const runnerApi = (run: RunOperation<WorkflowServices>): RunnerApi => ({
  ask: (prompt, options) => run(ask, ...splitLiveOptions({ ...options, prompt })),
  chat: (prompt, options) => run(chat, ...splitLiveOptions({ ...options, prompt })),
  study: (prompt, options) => run(study, ...splitLiveOptions({ ...options, prompt })),
  code: (prompt, options) => run(code, ...splitLiveOptions({ ...options, prompt })),
  automation: (prompt, options) => run(automation, ...splitLiveOptions({ ...options, prompt })),
  resume: (id, options) => run(history.resume, ...splitLiveOptions({ ...options, id })),
});

export const repositoryApi = (run: RunOperation<WorkflowServices>): RepositoryApi => ({
  fixDocstrings: (options) => run(fixDocstrings, ...splitLiveOptions({ ...options })),
  fixHeaders: (options) => run(fixHeaders, ...splitLiveOptions({ ...options })),
  generateTests: (target, options) => run(generateTests, ...splitLiveOptions({ ...options, target })),
  generateCode: (prompt, options) => run(generateCode, ...splitLiveOptions({ ...options, prompt })),
});

export const toolsApi = (run: RunOperation<WorkflowServices>): ToolsApi => ({
  list: () => run(listTools, {}),
  call: (name, input, options) => run(callDirectly, ...splitLiveOptions({ ...options, name, input })),
});

export const historyApi = (run: RunOperation<WorkflowServices>): HistoryApi => ({
  list: (filter = {}) => run(history.list, filter),
  events: (sessionId, page) => run(history.events, { ...page, sessionId }),
  get: (id) => run(history.get, { id }),
});

export const learningApi = (run: RunOperation<WorkflowServices>): LearningApi => ({
  learn: (sessionId, options) => run(learn, ...splitLiveOptions({ ...options, sessionId })),
});

export const WORKFLOW_OPERATIONS = [
  ask,
  chat,
  study,
  code,
  automation,
  history.resume,
  history.list,
  history.get,
  history.events,
  learn,
  importText,
  listTools,
  callDirectly,
  fixDocstrings,
  fixHeaders,
  generateTests,
  generateCode,
];
