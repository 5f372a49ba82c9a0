import type * as z from 'zod';
import { type Live, liveAnd, type Page, type Run } from '../base/index.ts';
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

export type Options<Of extends { input: z.ZodType }, Given extends string = never> = Omit<z.input<Of['input']>, Given> &
  Live;

export interface RunnerApi {
  ask(prompt: string, options?: Options<typeof ask, 'prompt'>): Promise<WithRunId<Answer>>;
  /** Without a `sessionId` it starts a session. */
  chat(prompt: string, options?: Options<typeof chat, 'prompt'>): Promise<WithRunId<Turn>>;
  study(prompt: string, options?: Options<typeof study, 'prompt'>): Promise<WithRunId<Answer>>;
  code(prompt: string, options?: Options<typeof code, 'prompt'>): Promise<WithRunId<Coded>>;
  /** A step that fails, is refused or waits is in the result's `status`, and no error. */
  automation(prompt: string, options?: Options<typeof automation, 'prompt'>): Promise<WithRunId<Automation>>;
  /** Steps that were done are not done again. `result` is what a run of that `kind` gives. */
  resume(
    id: string,
    options?: Options<typeof history.resume, 'id'>,
  ): Promise<{ kind: string; result: Record<string, unknown> }>;
}

/** Each gives a diff, and writes only with `write`. A target that fails is in the report, and stops no other. */
export interface RepositoryApi {
  fixDocstrings(options: Options<typeof fixDocstrings>): Promise<WithRunId<Report>>;
  fixHeaders(options: Options<typeof fixHeaders>): Promise<WithRunId<Report>>;
  generateTests(target: string, options: Options<typeof generateTests, 'target'>): Promise<WithRunId<TestReport>>;
  generateCode(prompt: string, options: Options<typeof generateCode, 'prompt'>): Promise<WithRunId<Report>>;
}

export interface ToolsApi {
  list(): Promise<ToolOffer[]>;
  /** A tool that fails gives `ok: false`. A refusal is an error. */
  call(
    name: string,
    input?: unknown,
    options?: Options<typeof callDirectly, 'name' | 'input'>,
  ): Promise<WithRunId<ToolResult>>;
}

export interface HistoryApi {
  /**
   * Gives a session as a timeline, oldest first.
   *
   * @example
   * const secrets = (await ana.history.events('last')).items.filter(({ kind }) => kind === 'secret');
   */
  events(
    sessionId: string,
    page?: Omit<z.input<typeof history.events.input>, 'sessionId'>,
  ): Promise<Page<SessionEvent>>;
  list(filter?: z.input<typeof history.list.input>): Promise<Page<RunSummary>>;
  get(id: string): Promise<RunRecord>;
}

export interface LearningApi {
  /** Reads the messages that no earlier call has read. Check `status`: the commit is an agent's. */
  learn(sessionId: string, options?: Options<typeof learn, 'sessionId'>): Promise<WithRunId<Learned>>;
}

export const runnerApi = (run: Run<WorkflowServices>): RunnerApi => ({
  ask: (prompt, options) => run(ask, ...liveAnd({ ...options, prompt })),
  chat: (prompt, options) => run(chat, ...liveAnd({ ...options, prompt })),
  study: (prompt, options) => run(study, ...liveAnd({ ...options, prompt })),
  code: (prompt, options) => run(code, ...liveAnd({ ...options, prompt })),
  automation: (prompt, options) => run(automation, ...liveAnd({ ...options, prompt })),
  resume: (id, options) => run(history.resume, ...liveAnd({ ...options, id })),
});

export const repositoryApi = (run: Run<WorkflowServices>): RepositoryApi => ({
  fixDocstrings: (options) => run(fixDocstrings, ...liveAnd({ ...options })),
  fixHeaders: (options) => run(fixHeaders, ...liveAnd({ ...options })),
  generateTests: (target, options) => run(generateTests, ...liveAnd({ ...options, target })),
  generateCode: (prompt, options) => run(generateCode, ...liveAnd({ ...options, prompt })),
});

export const toolsApi = (run: Run<WorkflowServices>): ToolsApi => ({
  list: () => run(listTools, {}),
  call: (name, input, options) => run(callDirectly, ...liveAnd({ ...options, name, input })),
});

export const historyApi = (run: Run<WorkflowServices>): HistoryApi => ({
  list: (filter = {}) => run(history.list, filter),
  events: (sessionId, page) => run(history.events, { ...page, sessionId }),
  get: (id) => run(history.get, { id }),
});

export const learningApi = (run: Run<WorkflowServices>): LearningApi => ({
  learn: (sessionId, options) => run(learn, ...liveAnd({ ...options, sessionId })),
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
