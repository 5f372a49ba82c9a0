import type { Config, Folders } from '../base/index.ts';
import { projectPolicy } from '../context/index.ts';
import type { ProfileServices } from '../ledger/index.ts';
import { readNestedConfigs } from './files/nested-configs.ts';
import { walkProject } from './files/walk.ts';
import { createProjectFiles, type FileScope, type ProjectFiles } from './project-files.ts';

/** Walks the project in `folder`, and returns its files together with the rules that apply to them. */
export async function openProjectFiles(
  setting: { config: Config; folders: Folders },
  profileServices: ProfileServices,
  folder: string,
  scope: FileScope = {},
): Promise<ProjectFiles> {
  const { project, tighten } = await projectPolicy(folder, profileServices);
  if (!project) throw new Error('A folder always gives a project');
  const entries = await walkProject(project, scope.roots);
  const nested = await readNestedConfigs(project.root, entries);
  return createProjectFiles(setting, { project, entries, nested, redact: await tighten(nested) }, scope);
}
