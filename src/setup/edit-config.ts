import { existsSync, renameSync, writeFileSync } from 'node:fs';
import {
  configPath,
  DocketError,
  loadConfig,
  makePrivateFolder,
  messageOf,
  newId,
  readTextFile,
} from '../base/index.ts';

export type ConfigSetting = [section: string, key: string, value: unknown];

const NEW_FILE_REVIEW = 'by_source';

/**
 * Creates config.yaml with the settings for a new installation. If the file exists, it changes nothing and returns
 * undefined.
 */
export async function createConfig(
  folder: string,
  { dryRun = false } = {},
): Promise<{ path: string; text: string } | undefined> {
  const path = configPath(folder);
  if (existsSync(path)) return undefined;
  if (!dryRun) await editConfig(folder, []);
  return { path, text: `memory:\n  review: ${NEW_FILE_REVIEW}\n` };
}

/** Writes settings to config.yaml, and preserves everything else in it, including comments. Returns the file's path. */
export async function editConfig(folder: string, settings: readonly ConfigSetting[]): Promise<string> {
  const path = configPath(folder);
  await loadConfig(folder, undefined);
  const { parseDocument, isMap } = await import('yaml');
  const document = parseDocument(existsSync(path) ? readTextFile(path) : '', { merge: true });
  // Only a new file gets the looser review setting, so that no existing user's review policy changes unexpectedly.
  const forNewFile: ConfigSetting[] = existsSync(path) ? [] : [['memory', 'review', NEW_FILE_REVIEW]];
  for (const [section, key, value] of [...settings, ...forNewFile]) {
    if (document.has(section) && !isMap(document.get(section))) document.delete(section);
    document.setIn([section, key], document.createNode(value));
  }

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
