import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, posix } from 'node:path';
import { type Config, openProject, type Project, prefixBetween } from '../../base/index.ts';
import { IgnoreRules, readDocketignore } from './ignore-rules.ts';
import { readNestedConfigs } from './nested-configs.ts';
import { ruleLists } from './path-rules.ts';
import { filesIn, walkProject } from './walk.ts';

export interface IdleRule {
  rule: string;
  /** The file that has the rule, with the key or the line. */
  place: string;
}

/** Finds the forbidden, localOnly, exclude and .docketignore rules that match no file in the repository around `folder`. */
export async function findIdleRules(folder: string, config: Config): Promise<{ root: string; idle: IdleRule[] }> {
  // A rule at the top of a repository may be for a folder beside this one.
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

/** A folder that is no project, such as the user's home, could take minutes to walk. */
const mayHaveRules = ({ root, repository, configs }: Project, config: Config): boolean =>
  repository !== undefined ||
  configs.length > 0 ||
  existsSync(join(root, '.docketignore')) ||
  (root !== homedir() && [...config.forbidden, ...config.localOnly, ...config.exclude].length > 0);

/** The user's config may name a place outside the project, which the guard then protects. */
function existsOutside(rule: string, root: string): boolean {
  const path = rule.replace(/^~(?=\/)/, homedir).replace(/\/[^/]*[*?{].*$/, '');
  return isAbsolute(path) && prefixBetween(root, path).startsWith('../') && existsSync(path);
}
