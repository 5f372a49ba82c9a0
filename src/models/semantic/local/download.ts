import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import * as z from 'zod';
import {
  type Config,
  DocketError,
  type Folders,
  HOUR,
  messageOf,
  newId,
  outboundFetch,
  SECOND,
} from '../../../base/index.ts';
import { networkCodeOf } from '../../failures.ts';
import { bertConfigSchema, FILES, ModelFolder, modulesSchema } from './model-folder.ts';

/** Where models are kept, and how the hub that they come from is reached. */
export interface ModelLocations extends Pick<Config, 'proxy' | 'retrieval'> {
  folders: Folders;
}

export const DEFAULT_EMBEDDER = 'intfloat/e5-small-v2';

const DEFAULT_HUB = 'https://huggingface.co';
const FILE_TIMEOUT = HOUR;
/**
 * How long to wait for the hub when fetching the settings of a model that is already on disk. It is short, since the
 * model can run without them.
 */
const RESPONSE_TIMEOUT = 10 * SECOND;

/** The modules of a model that has a pooling config but publishes no modules.json. */
const IMPLIED_MODULES = [
  { type: 'sentence_transformers.models.Transformer', path: '' },
  { type: 'sentence_transformers.models.Pooling', path: dirname(FILES.pooling) },
];

/** Downloads one file of a model. Returns false if the model has no such file. */
type FetchFile = (file: string, responseTimeout?: number) => Promise<boolean>;

const isPath = (name: string): boolean => /^[./\\]|^[A-Za-z]:/.test(name);

const hubOf = ({ retrieval }: ModelLocations): string => (retrieval.hub ?? DEFAULT_HUB).replace(/\/+$/, '');

/** Returns the folder in which a model is, or will be once it is downloaded. */
export const folderOf = (name: string, { folders, retrieval: { downloads } }: ModelLocations): string =>
  isPath(name)
    ? resolve(folders.config, name)
    : join(downloads === undefined ? join(folders.cache, 'models') : resolve(folders.config, downloads), name);

/** Whether a model from the hub is missing, or lacks its settings. */
export function needsDownload(name: string, locations: ModelLocations): boolean {
  if (isPath(name)) return false;
  const path = folderOf(name, locations);
  const folder = new ModelFolder(path);
  // A pooling config without modules.json means missing settings, because an earlier release fetched only that config.
  // The default model needs no more.
  const lacksSettings = folder.has(FILES.pooling) && !folder.has(FILES.modules) && name !== DEFAULT_EMBEDDER;
  return !existsSync(path) || lacksSettings;
}

/** Downloads what is missing of a model. After that, the model never needs the network again. */
export async function ensureDownloaded(name: string, locations: ModelLocations): Promise<void> {
  if (!needsDownload(name, locations)) return;
  const path = folderOf(name, locations);
  const isOnDisk = existsSync(path);
  // Files go to a temporary folder first, so that an interrupted download leaves no partial model.
  const draft = `${path}.${newId()}`;
  const fetchFile = fileFetcher(name, draft, locations);
  try {
    if (isOnDisk) await addSettings(fetchFile, draft, path);
    else await downloadModel(fetchFile, draft, path);
  } catch (cause) {
    // The failure does not matter if another process has finished the download first.
    if (!needsDownload(name, locations)) return;
    const problem = `cannot be downloaded from ${hubOf(locations)}: ${networkCodeOf(cause) || messageOf(cause)}`;
    if (!isOnDisk) {
      throw new DocketError('model_error', `The model ${name} ${problem}`, {
        hint: 'Check its name under retrieval in config.yaml, and the connection. Without one, name a folder that holds the model.',
        cause,
      });
    }
    process.emitWarning(
      `The settings of the model ${name} ${problem}. It runs without any prompts or dense layers that it may have. Copy its ${FILES.modules} and the files that go with it to ${path}.`,
    );
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

async function downloadModel(fetchFile: FetchFile, draft: string, path: string): Promise<void> {
  for (const file of [FILES.config, FILES.tokenizer])
    if (!(await fetchFile(file))) throw new Error(`it has no ${file}`);
  await fetchFile(FILES.tokenizerConfig);
  await fetchSettings(fetchFile, draft);
  const isBert = bertConfigSchema.safeParse(new ModelFolder(draft).json(FILES.config, z.unknown())).success;
  if (!((isBert && (await fetchFile(FILES.weights))) || (await fetchFile(FILES.onnx))))
    throw new Error(`it has no ${FILES.onnx}, and is not a BERT with ${FILES.weights}`);
  renameSync(draft, path);
}

/** Adds the settings to a model that is on disk without them. modules.json is moved last, as it marks them complete. */
async function addSettings(fetchFile: FetchFile, draft: string, path: string): Promise<void> {
  const files = await fetchSettings((file) => fetchFile(file, RESPONSE_TIMEOUT), draft);
  if (!files.includes(FILES.modules)) throw new Error(`it has no ${FILES.modules}`);
  for (const file of [...files.filter((file) => file !== FILES.modules), FILES.modules]) {
    mkdirSync(dirname(join(path, file)), { recursive: true, mode: 0o700 });
    renameSync(join(draft, file), join(path, file));
  }
}

/** Fetches the files that sentence-transformers saves beside a transformer, and returns those that the model has. */
async function fetchSettings(fetchFile: FetchFile, draft: string): Promise<string[]> {
  const fetched: string[] = [];
  const fetchEach = async (files: string[]) => {
    for (const file of files) if (!fetched.includes(file) && (await fetchFile(file))) fetched.push(file);
  };
  await fetchEach([FILES.modules, FILES.pooling, FILES.inputSettings, FILES.modelSettings]);
  if (fetched.includes(FILES.modules)) {
    for (const { type, path } of new ModelFolder(draft).json(FILES.modules, modulesSchema)) {
      const files = /\.(Dense|LayerNorm)$/.test(type) ? [FILES.config, FILES.weights] : [FILES.config];
      if (path) await fetchEach(files.map((file) => `${path}/${file}`));
    }
  } else if (fetched.includes(FILES.pooling)) {
    writeFileSync(join(draft, FILES.modules), JSON.stringify(IMPLIED_MODULES), { flush: true });
    fetched.push(FILES.modules);
  }
  return fetched;
}

/**
 * Returns the function that downloads a model's files. Hubs redirect requests for large files, and following them is
 * safe because no key or text is sent.
 */
function fileFetcher(name: string, draft: string, locations: ModelLocations): FetchFile {
  return async (file, responseTimeout = FILE_TIMEOUT) => {
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(new Error('the server did not answer')), responseTimeout);
    const signal = AbortSignal.any([silence.signal, AbortSignal.timeout(FILE_TIMEOUT)]);
    const url = `${hubOf(locations)}/${name}/resolve/main/${file}`;
    const response = await outboundFetch(locations)(url, { signal }).finally(() => clearTimeout(timer));
    if (!response.ok || !response.body) {
      await response.body?.cancel();
      if (response.status === 404) return false;
      throw new Error(`the server answered ${response.status}`);
    }
    const path = join(draft, file);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    await pipeline(response.body, createWriteStream(path, { flush: true }));
    return true;
  };
}
