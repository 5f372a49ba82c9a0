import * as z from 'zod';
import {
  type CallerInput,
  type ClockInput,
  type ConfigInput,
  callerFactory,
  loadConfig,
  resolveFolders,
  runner,
  toClock,
  toDocketError,
  validate,
} from './base/index.ts';
import { codeSource, type IndexProgress } from './code/index.ts';
import {
  assertUsableSources,
  type ContextApi,
  contextApi,
  exposureWitness,
  PACKET_ROWS,
  type Source,
} from './context/index.ts';
import { type GuardApi, guardApi } from './guard/index.ts';
import { type JobsApi, jobsApi, type ScheduleOptions, scheduleJobs } from './jobs/index.ts';
import { Ledger, type LedgerApi, ledgerApi } from './ledger/index.ts';
import { type LineageApi, lineageApi, type RevocationApi, revocationApi } from './lineage/index.ts';
import { COMMIT_ROWS, type MemoryApi, memoryApi, memorySource } from './memory/index.ts';
import { type ModelsApi, modelsApi } from './models/index.ts';
import {
  MESSAGE_ROWS,
  type PacksApi,
  packsApi,
  type SessionsApi,
  sessionSource,
  sessionsApi,
} from './sessions/index.ts';
import { openStore } from './store/index.ts';
import { Outbox } from './webhooks/index.ts';
import {
  assertUsableTools,
  type HistoryApi,
  historyApi,
  type LearningApi,
  learningApi,
  type RepositoryApi,
  type RunnerApi,
  repositoryApi,
  runnerApi,
  type Tool,
  type ToolsApi,
  toolsApi,
  type WorkflowServices,
} from './workflows/index.ts';

export interface DocketOptions {
  /** One folder for the store, the keys, config.yaml and the code indexes. By default DOCKET_HOME, or the system's places. */
  home?: string | undefined;
  /** A postgres:// URL. By default the store is SQLite, in the data folder. */
  database?: string | undefined;
  /** The same keys as config.yaml. They are laid over that file. */
  config?: ConfigInput | undefined;
  clock?: ClockInput | undefined;
  /** Sources of your own, each of which gets a section of the packet. */
  sources?: readonly Source[] | undefined;
  /** Tools of your own, for `tools.call` and for plans. */
  tools?: readonly Tool[] | undefined;
  /** Called while a code index is refreshed. */
  onIndexProgress?: ((progress: IndexProgress) => void) | undefined;
}

/** Everything that one caller can do. */
export interface DocketClient {
  readonly context: ContextApi;
  readonly memory: MemoryApi & RevocationApi & LearningApi;
  readonly models: ModelsApi;
  readonly guard: GuardApi;
  readonly runner: RunnerApi;
  readonly repository: RepositoryApi;
  readonly tools: ToolsApi;
  readonly history: HistoryApi;
  readonly sessions: SessionsApi;
  readonly packs: PacksApi;
  readonly lineage: LineageApi;
  readonly jobs: JobsApi;
  readonly ledger: LedgerApi;
}

export interface Docket {
  /** A profile is created by its first write. */
  as(caller: CallerInput): DocketClient;
  /** Runs every profile's jobs as they fall due, until the signal stops it. Stop it before `close`. */
  scheduleJobs(options: ScheduleOptions): Promise<void>;
  close(): Promise<void>;
}

const isFunction = (value: unknown): boolean => typeof value === 'function';

const optionsSchema = z.strictObject({
  home: z.string().min(1, 'must not be empty').optional(),
  database: z.string().optional(),
  config: z.unknown().optional(),
  clock: z
    .custom((clock) => isFunction(clock) || isFunction(Object(clock).now), 'must be a function or have now()')
    .optional(),
  sources: z.array(z.looseObject({})).optional(),
  tools: z.array(z.unknown()).optional(),
  onIndexProgress: z.custom(isFunction, 'must be a function').optional(),
});

/** Opens the store, creating it on first use. */
export async function openDocket(options: DocketOptions = {}): Promise<Docket> {
  try {
    validate(optionsSchema, options, { what: 'options' });
    assertUsableSources(options.sources ?? []);
    assertUsableTools(options.tools ?? []);
    return await wire(options);
  } catch (error) {
    throw toDocketError(error);
  }
}

async function wire({
  home,
  database,
  clock,
  sources: added = [],
  tools = [],
  ...options
}: DocketOptions): Promise<Docket> {
  const folders = resolveFolders(home);
  const config = await loadConfig(folders.config, options.config);
  const { store, keys } = await openStore(folders.data, database);
  const ledger = new Ledger(store, keys, config, toClock(clock), [PACKET_ROWS, COMMIT_ROWS, MESSAGE_ROWS]);
  const outbox = new Outbox(ledger, config);
  const code = codeSource({ config, folders, indexKey: keys.indexKey, onProgress: options.onIndexProgress });
  const memory = config.features.memory ? [memorySource(ledger, config)] : [];
  const witness = exposureWitness(ledger);
  const services: WorkflowServices = {
    config,
    ledger,
    outbox,
    folders,
    tools,
    sources: [...memory, code, sessionSource(ledger), ...added],
    runAs: (caller) => runner(services, () => caller, witness),
  };
  return {
    as(caller) {
      const run = runner(services, callerFactory(caller), witness);
      return {
        context: contextApi(run),
        memory: { ...memoryApi(run), ...revocationApi(run), ...learningApi(run) },
        models: modelsApi(run),
        guard: guardApi(run),
        runner: runnerApi(run),
        repository: repositoryApi(run),
        tools: toolsApi(run),
        history: historyApi(run),
        lineage: lineageApi(run),
        sessions: sessionsApi(run),
        packs: packsApi(run),
        jobs: jobsApi(run),
        ledger: ledgerApi(run),
      };
    },
    scheduleJobs: (schedule) => scheduleJobs(services, schedule),
    close: () => outbox.settled().then(() => store.close()),
  };
}
