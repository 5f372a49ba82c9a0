import { type KeysApi, keysApi, type ProfilesApi, profilesApi } from './access/index.ts';
import { type Caller, type CallerInput, callerFactory, DocketError } from './base/index.ts';
import { type CodeApi, codeApi } from './code/index.ts';
import { type ContextApi, contextApi } from './context/index.ts';
import { type Core, closeCore, type DocketOptions, openCore } from './core.ts';
import { type DocumentsApi, documentsApi } from './documents/index.ts';
import { type ExportApi, exportApi } from './export/index.ts';
import { type GuardApi, guardApi } from './guard/index.ts';
import { type JobsApi, jobsApi, type ScheduleOptions, scheduleJobs } from './jobs/index.ts';
import { type LedgerApi, ledgerApi } from './ledger/index.ts';
import {
  type ForgettingApi,
  forgettingApi,
  type HoldsApi,
  holdsApi,
  type LineageApi,
  lineageApi,
  type ProjectsApi,
  projectsApi,
  type RevocationApi,
  revocationApi,
} from './lineage/index.ts';
import { type MemoryApi, memoryApi } from './memory/index.ts';
import { type ModelsApi, modelsApi } from './models/index.ts';
import { type PacksApi, packsApi, type SessionExportApi, sessionExportApi } from './packs/index.ts';
import { type SessionsApi, sessionsApi } from './sessions/index.ts';
import {
  type HistoryApi,
  historyApi,
  type LearningApi,
  learningApi,
  type RepositoryApi,
  type RunnerApi,
  repositoryApi,
  runnerApi,
  type ToolsApi,
  type TranscriptsApi,
  toolsApi,
  transcriptsApi,
} from './workflows/index.ts';

/**
 * Everything that one caller can do. In the examples, `docket` is the result of `openDocket`, and `client` is
 * `docket.as({ profile: 'ana', role: 'owner' })`.
 */
export interface DocketClient {
  readonly context: ContextApi;
  readonly code: CodeApi;
  readonly memory: MemoryApi & RevocationApi & LearningApi & ForgettingApi;
  readonly documents: DocumentsApi;
  readonly models: ModelsApi;
  readonly guard: GuardApi;
  readonly runner: RunnerApi;
  readonly repository: RepositoryApi;
  readonly tools: ToolsApi;
  readonly history: HistoryApi;
  readonly sessions: SessionsApi & SessionExportApi & TranscriptsApi;
  readonly packs: PacksApi;
  readonly projects: ProjectsApi;
  readonly lineage: LineageApi & ExportApi;
  readonly holds: HoldsApi;
  readonly jobs: JobsApi;
  readonly ledger: LedgerApi;
  readonly keys: KeysApi;
  readonly profiles: ProfilesApi;
}

/** An open store. Call `as` to get a client that acts for one caller. */
export interface Docket {
  /**
   * Returns a client that acts for one caller. The profile is created by its first write. `actor` defaults to the
   * role's name, and `remote` to false.
   *
   * @example
   * const agent = docket.as({ profile: 'ana', role: 'agent', actor: 'support-bot' });
   */
  as(caller: CallerInput): DocketClient;
  /**
   * Runs every profile's jobs as they become due, until the signal aborts. Stop it before calling `close`.
   *
   * @example
   * const stop = new AbortController();
   * const scheduler = docket.scheduleJobs({ signal: stop.signal, onError: console.error });
   * // When the program shuts down:
   * stop.abort();
   * await scheduler;
   */
  scheduleJobs(options: ScheduleOptions): Promise<void>;
  /**
   * Waits for background work, and closes the store. Its clients cannot be used afterwards.
   *
   * @example
   * await docket.close();
   */
  close(): Promise<void>;
}

/**
 * Opens the store, and creates it on first use. By default the store is SQLite, in DOCKET_HOME or else in the system's
 * folder for application data.
 *
 * @example
 * import { openDocket } from 'docket-context';
 *
 * const docket = await openDocket({ home: '.docket' });
 * const client = docket.as({ profile: 'ana', role: 'owner' });
 * const packet = await client.context.build({ summary: 'How are cookies parsed?', project: '.' });
 * await docket.close();
 */
export const openDocket = async (options: DocketOptions = {}): Promise<Docket> => docketOver(await openCore(options));

export const docketOver = (core: Core): Docket => ({
  as: (caller) => clientOver(core, callerFactory(caller)),
  scheduleJobs: (schedule) => scheduleJobs(core, schedule),
  close: () => closeCore(core),
});

interface Backing {
  core: Core;
  nextCaller: () => Caller;
}

// `Symbol.for` returns the same symbol in each of the package's bundles, which a plain `Symbol` would not.
const BACKING = Symbol.for('docket.backing');

export function clientOver(core: Core, nextCaller: () => Caller): DocketClient {
  const run = core.runAs(nextCaller);
  const client: DocketClient = {
    context: contextApi(run),
    code: codeApi(run),
    memory: { ...memoryApi(run), ...revocationApi(run), ...learningApi(run), ...forgettingApi(run) },
    documents: documentsApi(run),
    models: modelsApi(run),
    guard: guardApi(run),
    runner: runnerApi(run),
    repository: repositoryApi(run),
    tools: toolsApi(run),
    history: historyApi(run),
    lineage: { ...lineageApi(run), ...exportApi(run) },
    holds: holdsApi(run),
    projects: projectsApi(run),
    sessions: { ...sessionsApi(run), ...sessionExportApi(run), ...transcriptsApi(run) },
    packs: packsApi(run),
    jobs: jobsApi(run),
    ledger: ledgerApi(run),
    keys: keysApi(run),
    profiles: profilesApi(run),
  };
  return Object.defineProperty(client, BACKING, { value: { core, nextCaller } satisfies Backing });
}

/**
 * Returns the core and the caller behind a client. The AI SDK entry point needs them, and users pass it only a client.
 */
export function backingOf(client: DocketClient): Backing {
  const backing: Backing | undefined = Object(client)[BACKING];
  if (backing) return backing;
  throw new DocketError('invalid_input', 'This needs a client from docket.as(…)');
}
