import { reportChanges, reportTests } from '../describe-runs.ts';
import type { GlobalOptions } from '../output.ts';
import { withRun } from '../running.ts';
import { privacyOf, type ScopeOptions, scopeFrom, textFrom } from '../scope.ts';

interface ActionOptions extends GlobalOptions {
  write?: boolean;
  project?: string;
  guidance?: string;
  remote?: boolean;
}

interface FixOptions extends ActionOptions {
  check?: boolean;
  include?: string[];
  exclude?: string[];
  taskId?: string;
  template?: string;
}

const actionFrom = ({ write, project = '.', guidance, remote }: ActionOptions) => ({
  write,
  project,
  guidance,
  privacy: privacyOf({ remote }),
});

function fixFrom(options: FixOptions, paths: string[]) {
  const { check, include, exclude, taskId } = options;
  return { ...actionFrom(options), paths, check, include, exclude, taskId };
}

export async function fixDocstrings(options: FixOptions, paths: string[]): Promise<void> {
  reportChanges(
    options,
    await withRun(options, ({ repository }, live) => repository.fixDocstrings({ ...fixFrom(options, paths), ...live })),
  );
}

export async function fixHeaders(options: FixOptions, paths: string[]): Promise<void> {
  // A literal `\n` in the template stands for a line break, because shells differ in how a real one is typed.
  const template = options.template?.replaceAll(String.raw`\n`, '\n');
  reportChanges(
    options,
    await withRun(options, ({ repository }, live) =>
      repository.fixHeaders({ ...fixFrom(options, paths), ...live, template }),
    ),
  );
}

export async function generateTests(
  options: ActionOptions & { out?: string; command?: string; repairs?: number },
  target: string,
): Promise<void> {
  const { out, command, repairs } = options;
  reportTests(
    options,
    await withRun(options, ({ repository }, live) =>
      repository.generateTests(target, { ...actionFrom(options), ...live, out, command, repairs }),
    ),
  );
}

export async function generateCode(
  options: ScopeOptions & { write?: boolean; repairs?: number },
  words: string[],
): Promise<void> {
  const { write, repairs } = options;
  const { project = '', ...scope } = await scopeFrom(options, words.join(' '));
  const prompt = await textFrom(words.join(' '));
  reportChanges(
    options,
    await withRun(options, ({ repository }, live) =>
      repository.generateCode(prompt, { ...scope, ...live, project, write, repairs }),
    ),
  );
}
