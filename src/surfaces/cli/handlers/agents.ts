import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import {
  agentNamed,
  entryFor,
  type Installation,
  type InstallScope,
  type InstallTarget,
  install,
  uninstall,
} from '../../../agents/index.ts';
import { DocketError, openProject, resolveFolders } from '../../../base/index.ts';
import { storeSelectionOf } from '../client.ts';
import { type GlobalOptions, print, printStatus } from '../output.ts';

interface SetupOptions extends GlobalOptions {
  project?: string;
  install?: boolean;
  uninstall?: boolean;
  scope?: InstallScope;
  dryRun?: boolean;
}

/**
 * Returns the paths and the launch command for installing into an agent. The command uses absolute paths, because
 * desktop clients start programs without the shell's PATH.
 */
export function installTargetOf(options: GlobalOptions, project: string): Omit<InstallTarget, 'scope'> {
  const { home = process.env.DOCKET_HOME, profile } = storeSelectionOf(options);
  const flags = [...(home ? ['--home', resolve(home)] : []), ...(profile === 'default' ? [] : ['--profile', profile])];
  return {
    project,
    userHome: homedir(),
    env: process.env,
    launch: (...words) => ({
      command: process.execPath,
      args: [realpathSync(process.argv[1] ?? ''), ...words, ...flags],
    }),
  };
}

export async function setup(options: SetupOptions, client: string): Promise<void> {
  const { scope = 'project', dryRun } = options;
  if (!options.install && !options.uninstall) return printEntry(options, client);
  if (scope === 'user' && options.project !== undefined)
    throw new DocketError('invalid_input', '--scope user serves every project, so it takes no --project');
  const agent = agentNamed(client);
  const target = { ...installTargetOf(options, projectFolder(options.project ?? '.')), scope };
  const configFolder = resolveFolders(storeSelectionOf(options).home).config;
  const result = await (options.install
    ? install(agent, target, { dryRun, configFolder })
    : uninstall(agent, target, { dryRun }));

  print(options, { agent: agent.name, scope, dryRun: dryRun ?? false, ...result }, describeChanges);
  if (options.json) return;
  const place = `${agent.title} for ${scope === 'user' ? 'the user' : target.project}`;
  if (result.changes.length === 0)
    printStatus(`Docket is ${options.install ? 'already' : 'not'} installed in ${place}.`);
  else if (dryRun) printStatus('Nothing was written.');
  else
    printStatus(
      `Docket is ${options.install ? 'installed in' : 'removed from'} ${place}. Restart a session that is running.`,
    );
  for (const note of result.notes) printStatus(note);
}

/**
 * Resolves the project's folder without reading docket.yaml. A broken docket.yaml makes the guard deny every call, and
 * uninstalling must still work then.
 */
function projectFolder(given: string): string {
  if (statSync(given, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(given);
  throw new DocketError('not_found', `There is no project folder ${given}`);
}

const describeChanges = ({ changes }: Installation): string[] =>
  changes.flatMap(({ path, status, purposes, diff }) => [`${path} (${status}: ${purposes.join(', ')})`, diff, '']);

async function printEntry(options: SetupOptions, client: string): Promise<void> {
  if (options.scope || options.dryRun)
    throw new DocketError('invalid_input', '--scope and --dry-run go with --install or --uninstall');
  const { root } = await openProject(options.project ?? '.');
  const found = entryFor(client, installTargetOf(options, root).launch, {
    root,
    isNamed: options.project !== undefined,
  });
  print(options, found, ({ file, entry, agentsFile, agents }) => [
    `Add this to ${file}:`,
    '',
    entry,
    '',
    `And this to ${agentsFile}:`,
    '',
    agents,
  ]);
}
