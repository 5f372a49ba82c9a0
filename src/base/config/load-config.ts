import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { isRecord } from '../collections.ts';
import { readDocument } from '../documents.ts';
import { isTokenizerFile } from '../tokens/token-counter.ts';
import { validate } from '../validate.ts';
import { configPath } from './config-path.ts';
import { isModelObjectInput, readModelObjects } from './model-objects.ts';
import { type Config, type ConfigInput, configSchema, crossCheckedConfigSchema } from './schema.ts';

export const defaultConfig = (): Config => validate(configSchema, {}, { what: 'config' });

/**
 * Reads config.yaml from `folder`, if it exists, and merges `overrides` into it. A model object, whether in
 * `modelObjects` or among the overrides, replaces a model of the same name and inherits none of its settings.
 */
export async function loadConfig(
  folder: string,
  overrides: ConfigInput | undefined,
  modelObjects: Record<string, unknown> = {},
): Promise<Config> {
  const given = Object.entries(isRecord(overrides?.models) ? overrides.models : {});
  const inOverrides = given.filter(([, model]) => isModelObjectInput(model));
  const objects = readModelObjects({ ...Object.fromEntries(inOverrides), ...modelObjects });
  const schema = crossCheckedConfigSchema(Object.keys(objects));

  const file = await readConfigFile(folder);
  let config = validate(schema, file.value, file.origin);
  for (const model of Object.values(config.models)) {
    if (model.tokenizer && isTokenizerFile(model.tokenizer)) model.tokenizer = resolve(folder, model.tokenizer);
  }
  for (const project of Object.values(config.server.projects)) project.path = resolve(folder, project.path);
  if (overrides !== undefined) {
    const servers = Object.fromEntries(given.filter((entry) => !inOverrides.includes(entry)));
    const plain = inOverrides.length > 0 ? { ...overrides, models: servers } : overrides;
    config = validate(schema, deepMerge(config, plain), { what: 'config' });
  }
  return { ...config, models: { ...config.models, ...objects } };
}

/** Reads only `proxy`, for a command that must also work while the rest of config.yaml is wrong. */
export async function loadProxy(folder: string): Promise<Pick<Config, 'proxy'>> {
  const { value, origin } = await readConfigFile(folder);
  return validate(z.object({ proxy: configSchema.shape.proxy }), value, origin);
}

async function readConfigFile(folder: string) {
  const path = configPath(folder);
  return existsSync(path) ? readDocument(path) : { value: {}, origin: { what: 'config' } };
}

function deepMerge(base: unknown, top: unknown): unknown {
  if (top === undefined) return base;
  if (!isRecord(base) || !isRecord(top)) return top;
  const keys = new Set([...Object.keys(base), ...Object.keys(top)]);
  return Object.fromEntries([...keys].map((key) => [key, deepMerge(base[key], top[key])]));
}
