import { type Config, canonicalJson, type Folders } from '../base/index.ts';
import { isLocalOnlyProject, projectPolicy } from '../context/index.ts';
import type { ProfileServices } from '../ledger/index.ts';
import type { Redactor } from '../redact/index.ts';
import { type ExclusionCause, leftOut } from './files/left-out.ts';
import { readNestedConfigs } from './files/nested-configs.ts';
import { pathRules } from './files/path-rules.ts';
import { walkProject } from './files/walk.ts';

/** What a project's rules decide about one file. */
export interface FileVerdict {
  /** The path relative to the folder. A subfolder that was not entered ends with a slash. */
  path: string;
  /** Why the file must not be read: the receipt's reason code and an explanation. */
  exclusion: { reason: string; detail: string } | undefined;
  localOnly: boolean;
}

/** A folder's files with the verdict on each, and the redactor for their text. */
export interface FolderPolicy {
  files: FileVerdict[];
  redact: Redactor;
  /** The masking rules of the folder's docket.yaml files as canonical JSON, so that a change can be detected. */
  maskingRules: string;
}

/**
 * Applies a project's rules to the files of a folder, for readers other than code retrieval. If `only` is given, only
 * that file is checked.
 */
export async function folderPolicy(
  { config, folders }: { config: Config; folders: Folders },
  profileServices: ProfileServices,
  folder: string,
  only?: string,
): Promise<FolderPolicy> {
  const { project, tighten } = await projectPolicy(folder, profileServices);
  if (!project) throw new Error('A folder always gives a project');
  const entries: { path: string; cause: ExclusionCause | undefined }[] =
    only === undefined ? await walkProject(project) : [{ path: only, cause: undefined }];
  const nested = await readNestedConfigs(project.root, entries);
  const everything = { privacy: 'local_only' as const, local: true, roots: [], include: [], exclude: [] };
  const rules = pathRules(everything, project, nested, config, folders);
  return {
    files: entries.map(({ path, cause }) => {
      const ruled = rules.blockingCause(path);
      // Exclude patterns only limit which files are discovered, so they do not apply to a file that the user named.
      const blockingCause = only !== undefined && ruled === 'excluded' ? undefined : (ruled ?? cause);
      return {
        path,
        exclusion: blockingCause && leftOut(path, blockingCause),
        localOnly: isLocalOnlyProject(project) || rules.isLocalOnly(path),
      };
    }),
    redact: await tighten(nested),
    maskingRules: canonicalJson([...project.configs, ...nested].map((one) => one.config.redaction)),
  };
}
