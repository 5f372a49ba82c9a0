// The results of these functions are written to the cache, so they leave out every key that could hold a secret.
import {
  type Config,
  configSchema,
  loadConfig,
  type ProjectConfig,
  projectConfigSchema,
  readProjectConfig,
} from '../../base/index.ts';

export async function userRules(folder: string): Promise<Config> {
  const { guard, forbidden, localOnly, exclude, maxFileBytes } = await loadConfig(folder, undefined);
  return { ...configSchema.parse({}), guard, forbidden, localOnly, exclude, maxFileBytes };
}

export async function projectRules(file: string): Promise<ProjectConfig> {
  const { guard, forbidden, localOnly, exclude, privacy, roots, include } = await readProjectConfig(file);
  return { ...projectConfigSchema.parse({}), guard, forbidden, localOnly, exclude, privacy, roots, include };
}
