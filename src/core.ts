import * as z from 'zod';
import { admission } from './access/index.ts';
import {
  type Caller,
  type ClockInput,
  type Config,
  type ConfigInput,
  type Folders,
  loadConfig,
  type ModelObjectInput,
  operationRunner,
  type RunOperation,
  resolveFolders,
  Tracing,
  toDocketError,
  validate,
} from './base/index.ts';
import { type CodeServices, codeSource, type IndexProgress, projectOpener } from './code/index.ts';
import { assertUsableSources, exposureRecorder, type Source } from './context/index.ts';
import { documentSource } from './documents/index.ts';
import { BackgroundLearner, isAutoLearnOn } from './jobs/index.ts';
import { lostProjectNotes } from './lineage/index.ts';
import { memorySource } from './memory/index.ts';
import { noteWriterFor, semanticModels } from './models/index.ts';
import { openLedger } from './open-ledger.ts';
import { exportClosedSession } from './packs/index.ts';
import { sessionSource } from './sessions/index.ts';
import { Outbox } from './webhooks/index.ts';
import { assertUsableTools, resolveRunId, type Tool, type WorkflowServices } from './workflows/index.ts';

/**
 * The services of one open store. The library's clients and the surfaces are built on the core, and users never see it.
 */
export interface Core extends WorkflowServices, CodeServices {
  learner: BackgroundLearner | undefined;
  tracing: Tracing;
  /** Returns a function that runs operations as `caller`. Pass `services` to replace some of the core's services. */
  runAs(caller: Caller | (() => Caller), services?: Core): RunOperation<Core>;
}

/** The options of `openDocket`. */
export interface DocketOptions {
  /**
   * The folder for the store, the keys, config.yaml and the code indexes. The default is DOCKET_HOME, or else the
   * system's standard folders.
   */
  home?: string | undefined;
  /** The database's postgres:// URL. By default the store is SQLite, in the data folder. */
  database?: string | undefined;
  /** The contents of keys.json, used instead of that file, for replicas that keep nothing on disk. */
  keys?: string | undefined;
  /** Settings in the format of config.yaml. They override the values in that file. */
  config?: ConfigInput | undefined;
  /**
   * Language models from any provider of AI SDK 6 or 7, by name. They join the models of config, and `roles` can name
   * them. Each counts as remote unless it has `remote: false`. In the example, `model` is such a language model.
   *
   * @example
   * import { openDocket } from 'docket-context';
   *
   * const docket = await openDocket({ models: { main: { model, contextWindow: 200_000 } } });
   * await docket.close();
   */
  models?: Record<string, ModelObjectInput> | undefined;
  /** The source of the current time. The default is the system clock. */
  clock?: ClockInput | undefined;
  /** Custom sources of context. Each gets its own section of the packet. */
  sources?: readonly Source[] | undefined;
  /** Custom tools, which `tools.call` and automation plans can use. */
  tools?: readonly Tool[] | undefined;
  /** Receives progress reports while a code index is refreshed. */
  onIndexProgress?: ((progress: IndexProgress) => void) | undefined;
}

const isFunction = (value: unknown): boolean => typeof value === 'function';

const optionsSchema = z.strictObject({
  home: z.string().min(1, 'must not be empty').optional(),
  database: z.string().optional(),
  keys: z.string().optional(),
  config: z.unknown().optional(),
  models: z.record(z.string(), z.unknown()).optional(),
  clock: z
    .custom((clock) => isFunction(clock) || isFunction(Object(clock).now), 'must be a function or have now()')
    .optional(),
  sources: z.array(z.looseObject({})).optional(),
  tools: z.array(z.unknown()).optional(),
  onIndexProgress: z.custom(isFunction, 'must be a function').optional(),
});

/** Opens the store, and creates it on first use. `durability` is a default that config can override. */
export async function openCore(options: DocketOptions, durability?: 'normal'): Promise<Core> {
  try {
    validate(optionsSchema, options, { what: 'options' });
    assertUsableSources(options.sources ?? []);
    assertUsableTools(options.tools ?? []);
    const folders = resolveFolders(options.home);
    const config = await loadConfig(folders.config, options.config, options.models);
    return await createCore(config, folders, options, durability);
  } catch (error) {
    throw toDocketError(error);
  }
}

/** The settings with which a worker thread opens the same store, even if config.yaml has changed in the meantime. */
export interface CoreSeed extends Pick<DocketOptions, 'database' | 'keys'> {
  config: Config;
  folders: Folders;
}

export const reopenCore = ({ config, folders, ...options }: CoreSeed): Promise<Core> =>
  createCore(config, folders, options);

async function createCore(
  config: Config,
  folders: Folders,
  { database, clock, sources: added = [], tools = [], ...options }: DocketOptions,
  durability?: 'normal',
): Promise<Core> {
  const ledger = await openLedger({ config, folders }, { database, keys: options.keys, clock, durability });
  const semantic = config.retrieval.semantic ? semanticModels(ledger, config, folders) : undefined;
  const openCode = projectOpener({
    config,
    folders,
    indexKey: ledger.keys.indexKey,
    onProgress: options.onIndexProgress,
  });
  const code = codeSource({ open: openCode, semantic });
  const memory = config.features.memory ? [memorySource(ledger, config, semantic)] : [];
  const hooks = { admit: admission(config, ledger), witness: exposureRecorder(ledger) };
  const writeNotes = noteWriterFor(config, () => core);
  const core: Core = {
    config,
    writeNotes,
    resolveRunId,
    tracing: new Tracing(config),
    ledger,
    folders,
    tools,
    semantic,
    openCode,
    outbox: new Outbox(ledger, config),
    exportOnClose: (journal, session) => exportClosedSession(journal, core.outbox, session),
    learner: isAutoLearnOn(config) ? new BackgroundLearner(() => core) : undefined,
    sources: [
      ...memory,
      code,
      documentSource({ ledger, config, semantic }),
      sessionSource(ledger, semantic, { compact: config.sessions.compact, writeNotes }),
      lostProjectNotes(ledger),
      ...added,
    ],
    runAs: (caller, services = core) =>
      operationRunner(services, typeof caller === 'function' ? caller : () => caller, hooks, core.tracing),
  };
  return core;
}

/** Waits for background work and closes the services. The store closes after the services that write to it. */
export const closeCore = ({ learner, outbox, ledger, semantic, openCode, tracing }: Core): Promise<void> =>
  Promise.resolve(learner?.close())
    .then(() => outbox.settled())
    .then(openCode.close)
    .then(() => ledger.store.close())
    .then(semantic?.close)
    .then(() => tracing.close());
