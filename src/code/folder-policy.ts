import { type Config, canonicalJson, type Folders } from '../base/index.ts';
import { projectPolicy, staysLocal } from '../context/index.ts';
import type { ProfileKit } from '../ledger/index.ts';
import type { Redactor } from '../redact/index.ts';
import { type Cause, leftOut } from './files/left-out.ts';
import { readNestedConfigs } from './files/nested-configs.ts';
import { pathRules } from './files/path-rules.ts';
import { walkProject } from './files/walk.ts';

export interface FileVerdict {
  /** The path from the folder. A folder that was not entered has a slash at the end. */
  path: string;
  /** Why it must not be read, as a receipt's fixed word and a clause. */
  barred: { reason: string; detail: string } | undefined;
  localOnly: boolean;
}

export interface FolderPolicy {
  files: FileVerdict[];
  redact: Redactor;
  /** The masking rules of the folder's docket.yaml files, in a form that can be compared. */
  maskingRules: string;
}

/** Applies a project's rules to the files of a folder, for readers other than code retrieval. `only` names one file in it. */
export async function folderPolicy(
  { config, folders }: { config: Config; folders: Folders },
  kit: ProfileKit,
  folder: string,
  only?: string,
): Promise<FolderPolicy> {
  const { project, tighten } = await projectPolicy(folder, kit);
  if (!project) throw new Error('A folder always gives a project');
  const entries: { path: string; cause: Cause | undefined }[] =
    only === undefined ? await walkProject(project) : [{ path: only, cause: undefined }];
  const nested = await readNestedConfigs(project.root, entries);
  const everything = { privacy: 'local_only' as const, local: true, roots: [], include: [], exclude: [] };
  const rules = pathRules(everything, project, nested, config, folders);
  return {
    files: entries.map(({ path, cause }) => {
      const ruled = rules.bars(path);
      // An exclude pattern is about which files are picked up, so it does not hold for a file that the user named.
      const barring = only !== undefined && ruled === 'excluded' ? undefined : (ruled ?? cause);
      return {
        path,
        barred: barring && leftOut(path, barring),
        localOnly: staysLocal(project) || rules.isLocalOnly(path),
      };
    }),
    redact: await tighten(nested),
    maskingRules: canonicalJson([...project.configs, ...nested].map((one) => one.config.redaction)),
  };
}
