import { createWriteStream, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import {
  type Config,
  DocketError,
  type Folders,
  messageOf,
  newId,
  outboundFetch,
  parseJsonOrNothing,
  SECOND,
} from '../../../base/index.ts';
import { networkCodeOf } from '../../failures.ts';
import { bertConfigSchema } from './bert-graph.ts';

export interface ModelPlaces extends Pick<Config, 'proxy'> {
  folders: Folders;
  retrieval: Config['retrieval'];
}

export const FILES = {
  config: 'config.json',
  tokenizer: 'tokenizer.json',
  tokenizerConfig: 'tokenizer_config.json',
  pooling: '1_Pooling/config.json',
  weights: 'model.safetensors',
  onnx: 'onnx/model.onnx',
};

const HUB = 'https://huggingface.co';
const TIME_LIMIT = 3600 * SECOND;

const isPath = (name: string): boolean => /^[./\\]|^[A-Za-z]:/.test(name);

/** Where a model is, or would be once it is downloaded. */
export const folderOf = (name: string, { folders, retrieval: { downloads } }: ModelPlaces): string =>
  isPath(name)
    ? resolve(folders.config, name)
    : join(downloads === undefined ? join(folders.cache, 'models') : resolve(folders.config, downloads), name);

export const needsDownload = (name: string, places: ModelPlaces): boolean =>
  !isPath(name) && !existsSync(folderOf(name, places));

/** The folder appears whole or not at all, so a model that is there never needs the network again. */
export async function download(name: string, places: ModelPlaces): Promise<void> {
  const folder = folderOf(name, places);
  const draft = `${folder}.${newId()}`;
  const hub = (places.retrieval.hub ?? HUB).replace(/\/+$/, '');
  const get = (file: string) => fetchFile(`${hub}/${name}/resolve/main/${file}`, join(draft, file), places);
  try {
    for (const file of [FILES.config, FILES.tokenizer]) if (!(await get(file))) throw new Error(`it has no ${file}`);
    for (const file of [FILES.tokenizerConfig, FILES.pooling]) await get(file);
    const isBert = bertConfigSchema.safeParse(
      parseJsonOrNothing(readFileSync(join(draft, FILES.config), 'utf8')),
    ).success;
    if (!((isBert && (await get(FILES.weights))) || (await get(FILES.onnx))))
      throw new Error(`it has no ${FILES.onnx}, and is not a BERT with ${FILES.weights}`);
    renameSync(draft, folder);
  } catch (cause) {
    // Another process was quicker.
    if (existsSync(folder)) return;
    const why = networkCodeOf(cause) || messageOf(cause);
    throw new DocketError('model_error', `The model ${name} cannot be downloaded from ${hub}: ${why}`, {
      hint: 'Check its name under retrieval in config.yaml, and the connection. Without one, name a folder that holds the model.',
      cause,
    });
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Gives false if there is no such file. Hubs redirect to large files, and that is safe: no key or text is sent. */
async function fetchFile(url: string, path: string, places: ModelPlaces): Promise<boolean> {
  const response = await outboundFetch(places)(url, { signal: AbortSignal.timeout(TIME_LIMIT) });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (response.status === 404) return false;
    throw new Error(`the server answered ${response.status}`);
  }
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  await pipeline(response.body, createWriteStream(path, { flush: true }));
  return true;
}
