import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, posix } from 'node:path';
import { type Config, openProject, type Project, prefixBetween } from '../../base/index.ts';
import { IgnoreRules, readDocketignore } from './ignore-rules.ts';
import { readNestedConfigs } from './nested-configs.ts';
import { ruleLists } from './path-rules.ts';
import { filesIn, walkProject } from './walk.ts';

/** A path rule that matches no file, and so is probably a mistake. */
export interface UnmatchedRule {
  rule: string;
  /** The file that contains the rule, with its config key or line number. */
  place: string;
}

/** Finds the forbidden, localOnly, exclude and .docketignore rules that match no file in the repository around `folder`. */
export async function findUnmatchedRules(
  folder: string,
  config: Config,
): Promise<{ root: string; idle: UnmatchedRule[] }> {
  // The whole repository is checked, because a rule at its top may be meant for a sibling folder.
  const opened = await openProject(folder);
  const project = opened.repository ? await openProject(opened.repository) : opened;
  const { root } = project;
  if (!mayHaveRules(project, config)) return { root, idle: [] };
  const entries = await walkProject(project);
  const paths = entries.flatMap(({ path }) => (path.endsWith('/') ? [path, ...filesIn(root, path)] : path));
  const nested = await readNestedConfigs(root, entries);

  const configured = (['forbidden', 'localOnly', 'exclude'] as const).flatMap((key) =>
    ruleLists(key, project, nested, config).flatMap(({ file, rules, compile }) =>
      rules
        .filter((rule) => !existsOutside(rule, root) && !paths.some(compile([rule.replace(/^!/, '')])))
        .map((rule) => ({ rule, place: `${key} in ${file}` })),
    ),
  );
  const ignored = entries
    .filter(({ path }) => posix.basename(path) === '.docketignore')
    .flatMap(({ path: file }) =>
      readDocketignore(join(root, file)).flatMap(({ rule, line, patterns }) => {
        const plain = patterns.map((pattern) => pattern.replace(/^!/, ''));
        const rules = new IgnoreRules(false).withPatterns(plain, file.slice(0, -'.docketignore'.length));
        return paths.some((path) => rules.ignores(path)) ? [] : { rule, place: `${file}, line ${line}` };
      }),
    );
  return { root, idle: [...configured, ...ignored] };
}

/** Checks whether a walk is worthwhile. A folder that is not a project, such as the home folder, could take minutes. */
const mayHaveRules = ({ root, repository, configs }: Project, config: Config): boolean =>
  repository !== undefined ||
  configs.length > 0 ||
  existsSync(join(root, '.docketignore')) ||
  (root !== homedir() && [...config.forbidden, ...config.localOnly, ...config.exclude].length > 0);

/**
 * Checks whether a rule names an existing path outside the project. The guard protects such paths, so the rule is in
 * use.
 */
function existsOutside(rule: string, root: string): boolean {
  const path = rule.replace(/^~(?=\/)/, homedir).replace(/\/[^/]*[*?{].*$/, '');
  return isAbsolute(path) && prefixBetween(root, path).startsWith('../') && existsSync(path);
}
