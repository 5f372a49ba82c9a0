import { configSchema, type ModelConfig, resolveFolders, validate } from '../base/index.ts';
import { editConfig } from './edit-config.ts';

/** Adds a model to config.yaml and makes it the default. Returns the file's path. */
export async function addModel(home: string | undefined, name: string, model: ModelConfig): Promise<string> {
  validate(configSchema, { models: { [name]: model } }, { what: 'model' });
  return editConfig(resolveFolders(home).config, [
    ['models', name, model],
    ['roles', 'default', name],
  ]);
}
