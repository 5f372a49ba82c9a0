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

export interface RunnerApi {
  /** Answers a question from the project and memory. */
  ask(prompt: string, options?: WorkflowOptions<typeof ask, 'prompt'>): Promise<WithRunId<Answer>>;
  /**
   * Takes one turn of a conversation, in which the model can use memory. Without a `sessionId`, it starts a session.
   */
  chat(prompt: string, options?: WorkflowOptions<typeof chat, 'prompt'>): Promise<WithRunId<Turn>>;
  /** Has the tutor model explain a topic. The default `style` is `normal`. */
  study(prompt: string, options?: WorkflowOptions<typeof study, 'prompt'>): Promise<WithRunId<Answer>>;
  /** Has the coder model write code and the judge score it. Doubtful code is escalated to the reviewer. */
  code(prompt: string, options?: WorkflowOptions<typeof code, 'prompt'>): Promise<WithRunId<Coded>>;
  /**
   * Plans a task as tool calls and rates each. With `execute`, it also runs them. A step that fails, is refused or
   * needs approval is reported in the result's `status`, not as an error.
   */
  automation(prompt: string, options?: WorkflowOptions<typeof automation, 'prompt'>): Promise<WithRunId<Automation>>;
  /**
   * Resumes a run without repeating its finished steps. `result` has the same shape as the result of a new run of that
   * `kind`.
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
  /** Documents the functions, methods and classes that have no documentation. */
  fixDocstrings(options: WorkflowOptions<typeof fixDocstrings>): Promise<WithRunId<Report>>;
  /** Adds or corrects file headers from a template. */
  fixHeaders(options: WorkflowOptions<typeof fixHeaders>): Promise<WithRunId<Report>>;
  /** Writes tests for a file or a symbol. With `write`, it also runs them, and by default tries two repairs. */
  generateTests(
    target: string,
    options: WorkflowOptions<typeof generateTests, 'target'>,
  ): Promise<WithRunId<TestReport>>;
  /** Makes the edits that a prompt asks for. By default it asks the model once more if they do not apply. */
  generateCode(prompt: string, options: WorkflowOptions<typeof generateCode, 'prompt'>): Promise<WithRunId<Report>>;
}

export interface ToolsApi {
  /** Lists the available tools, with the schemas of their input. */
  list(): Promise<ToolOffer[]>;
  /**
   * Calls a tool through the guard. A tool that fails returns `ok: false`. If the guard refuses the call, an error is
   * thrown.
   */
  call(
    name: string,
    input?: unknown,
    options?: WorkflowOptions<typeof callDirectly, 'name' | 'input'>,
  ): Promise<WithRunId<ToolResult>>;
}

export interface HistoryApi {
  /**
   * Returns a session as a timeline of events, oldest first.
   *
   * @example
   * const secrets = (await ana.history.events('last')).items.filter(({ kind }) => kind === 'secret');
   */
  events(
    sessionId: string,
    page?: Omit<z.input<typeof history.events.input>, 'sessionId'>,
  ): Promise<Page<SessionEvent>>;
  /** Lists runs, newest first. */
  list(filter?: z.input<typeof history.list.input>): Promise<Page<RunSummary>>;
  /** Returns the record of a run, given its id, the start of its id, or `last`. */
  get(id: string): Promise<RunRecord>;
}

export interface LearningApi {
  /**
   * Extracts facts from the messages that no earlier call has read, and commits them as an agent. Check `status`,
   * because the commit may be waiting for review.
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
