import { existsSync, renameSync, writeFileSync } from 'node:fs';
import {
  configPath,
  configSchema,
  DocketError,
  loadConfig,
  type ModelConfig,
  makePrivateFolder,
  messageOf,
  newId,
  readTextFile,
  resolveFolders,
  validate,
} from '../../base/index.ts';

/** Makes it the default model. All else in config.yaml stays, comments too. Gives the file's path. */
export async function addModel(home: string | undefined, name: string, model: ModelConfig): Promise<string> {
  const folder = resolveFolders(home).config;
  const path = configPath(folder);
  await loadConfig(folder, undefined);
  const { parseDocument, isMap } = await import('yaml');
  const document = parseDocument(existsSync(path) ? readTextFile(path) : '', { merge: true });
  for (const key of ['models', 'roles']) if (document.has(key) && !isMap(document.get(key))) document.delete(key);
  document.setIn(['models', name], document.createNode(model));
  document.setIn(['roles', 'default'], name);
  validate(configSchema, { models: { [name]: model } }, { what: 'model' });

  makePrivateFolder(folder);
  const draft = `${path}.${newId()}`;
  try {
    writeFileSync(draft, String(document), { mode: 0o600, flush: true });
    renameSync(draft, path);
  } catch (cause) {
    throw new DocketError('storage_error', `Cannot write ${path}: ${messageOf(cause)}`, { cause });
  }
  return path;
}
