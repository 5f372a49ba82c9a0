import { type Folders, loadConfig, readProjectConfig } from '../../base/index.ts';
import type { ConfigReader } from './hook.ts';

export const wholeConfig = (folders: Folders): ConfigReader => ({
  user: () => loadConfig(folders.config, undefined),
  project: readProjectConfig,
});
