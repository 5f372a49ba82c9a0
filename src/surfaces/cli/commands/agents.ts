import { Argument, type Command, Option } from 'commander';
import { define, handledBy } from './define.ts';

const AGENTS = ['claude-code', 'codex', 'gemini', 'cursor', 'opencode'];
const OTHER_CLIENTS = ['claude-desktop', 'windsurf', 'vscode', 'zed'];

export function addAgentCommands(program: Command): void {
  define(program, 'setup', "Install Docket into a coding agent, or print a client's MCP entry", [
    'docket setup claude-code --install',
    'docket setup codex --install --scope user',
    'docket setup codex --uninstall --scope user',
    'docket setup zed',
  ])
    .addArgument(new Argument('<client>', 'the coding agent').choices([...AGENTS, ...OTHER_CLIENTS]))
    .option('--install', `add the MCP server, the hooks and the instructions (${AGENTS.join(', ')})`)
    .addOption(new Option('--uninstall', 'remove what --install added').conflicts('install'))
    .addOption(
      new Option('--scope <scope>', 'which settings to change (default: project)').choices(['project', 'user']),
    )
    .option('--dry-run', 'only show what would change')
    .option('--project <dir>', "the project's folder (default: the current one)")
    .action(handledBy(() => import('../handlers/agents.ts'), 'setup'));

  define(program, 'hook', 'Handle one hook event from stdin; coding agents run this themselves', [
    `echo '{"hook_event_name":"SessionStart","session_id":"1","cwd":"."}' | docket hook claude-code`,
  ])
    .addArgument(new Argument('<agent>', 'the coding agent').choices(AGENTS))
    .option('--project <dir>', "the project's folder, if the event has none")
    .action(handledBy(() => import('../handlers/hook.ts'), 'hook'));
}
