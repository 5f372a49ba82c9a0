import { grammarOf } from '../outline/languages.ts';
import { roleOf } from '../ranking/file-role.ts';

const SUPPORT_FOLDER =
  /(?:^|\/)(?:\.[^/]+|(?:[\w-]+[-_.])?(?:tests?|testing|fixtures?|mocks?|bench(?:es|marks?)?|examples?|samples?|playgrounds?|fuzz|generated)|tests?[-_][\w-]+|[\w-]+-test(?:ing)?-[\w-]+|[a-z]\w*Test|testFixtures|jmh|template-[\w-]+|vendor|third_party|buildSrc|build-logic)\//;
/**
 * Matches tooling folders at the top level only. Deeper in a project, a name such as `tools` is an ordinary package.
 */
const TOOLING_FOLDER = /^(?:scripts?|tools|build|ci|hack|contrib|docs?|website|perf[\w-]*)\//;
const TOOLING_FILE =
  /(?:^|\/)(?:[^/]+\.config\.\w+|[^/]+\.gradle\.kts|setup\.py|noxfile\.py|build\.rs|(?:package|module)-info\.java|tests?\.rs)$/;

/** Whether a path is among tests, fixtures, examples, CI or build tools. */
export const isInSupportFolder = (path: string): boolean =>
  // The package folders below src/main are ignored, because a Java package such as com.example is not a folder of
  // examples.
  SUPPORT_FOLDER.test(path.replace(/(?<=(?:^|\/)src\/main\/)(?:java|kotlin|scala)\/.*/, '')) ||
  TOOLING_FOLDER.test(path);

/**
 * Selects the parsable files of the product itself. If the scope has none, as with `--root test`, selects all parsable
 * files.
 */
export function productFiles(paths: readonly string[]): string[] {
  const parsable = paths.filter((path) => grammarOf(path));
  const product = parsable.filter(
    (path) => roleOf(path) === 'source' && !isInSupportFolder(path) && !TOOLING_FILE.test(path),
  );
  return product.length > 0 ? product : parsable;
}

export const depthOf = (path: string): number => path.split('/').length - 1;

/** Returns a weight that demotes helpers, which are used everywhere but reveal little about what a project does. */
export const prominenceOf = (path: string): number =>
  /(?:^|[/_.-])(?:utils?|helpers?|compat|macros|loom|shims?|constants)[/_.]|(?:Utils?|Exception)\.\w+$|\.d\.ts$/.test(
    path,
  )
    ? 0.35
    : /.\/internal\//.test(path)
      ? 0.6
      : 1;
