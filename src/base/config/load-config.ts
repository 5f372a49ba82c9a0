import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isRecord, readDocument } from '../documents.ts';
import { isTokenizerFile } from '../tokens/token-counter.ts';
import { validate } from '../validate.ts';
import { type Config, type ConfigInput, configSchema } from './schema.ts';

export const configPath = (folder: string): string =>
  ['config.yaml', 'config.yml'].map((name) => join(folder, name)).find(existsSync) ?? join(folder, 'config.yaml');

/** Reads config.yaml from `folder`, if it is there, and lays `overrides` over it. */
export async function loadConfig(folder: string, overrides: ConfigInput | undefined): Promise<Config> {
  const path = configPath(folder);
  const file = existsSync(path) ? await readDocument(path) : { value: {}, origin: { what: 'config' } };
  const config = validate(configSchema, file.value, file.origin);
  for (const model of Object.values(config.models)) {
    if (model.tokenizer && isTokenizerFile(model.tokenizer)) model.tokenizer = resolve(folder, model.tokenizer);
  }
  for (const project of Object.values(config.server.projects)) project.path = resolve(folder, project.path);
  return overrides === undefined ? config : validate(configSchema, overlay(config, overrides), { what: 'config' });
}

function overlay(base: unknown, top: unknown): unknown {
  if (top === undefined) return base;
  if (!isRecord(base) || !isRecord(top)) return top;
  const keys = new Set([...Object.keys(base), ...Object.keys(top)]);
  return Object.fromEntries([...keys].map((key) => [key, overlay(base[key], top[key])]));
}
