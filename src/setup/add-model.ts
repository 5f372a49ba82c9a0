import { configSchema, type ModelConfig, resolveFolders, validate } from '../base/index.ts';
import { editConfig } from './edit-config.ts';

/** Adds a model and makes it the default. Gives the path of config.yaml. */
export async function addModel(home: string | undefined, name: string, model: ModelConfig): Promise<string> {
  validate(configSchema, { models: { [name]: model } }, { what: 'model' });
  return editConfig(resolveFolders(home).config, [
    ['models', name, model],
    ['roles', 'default', name],
  ]);
}
