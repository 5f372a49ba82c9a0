import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addAgentCommands } from './commands/agents.ts';
import { addCompletionCommand } from './commands/completion.ts';
import { addContextCommands } from './commands/context.ts';
import { examples } from './commands/define.ts';
import { addDocumentCommands } from './commands/documents.ts';
import { addEvaluationCommands } from './commands/evaluation.ts';
import { addGuardCommands } from './commands/guard.ts';
import { addJobCommands } from './commands/jobs.ts';
import { addLedgerCommands } from './commands/ledger.ts';
import { addLineageCommands } from './commands/lineage.ts';
import { addMemoryCommands } from './commands/memory.ts';
import { addModelCommands } from './commands/models.ts';
import { addNavigationCommands } from './commands/navigation.ts';
import { addPacketCommands } from './commands/packet.ts';
import { addProjectCommands } from './commands/projects.ts';
import { addRepositoryCommands } from './commands/repository.ts';
import { addRunCommands } from './commands/runs.ts';
import { addSemanticCommands } from './commands/semantic.ts';
import { addServerCommands } from './commands/servers.ts';
import { addSessionCommands } from './commands/sessions.ts';
import { groupCommands } from './help-groups.ts';

// Neither this file nor commands/ imports the library, so that --help starts quickly.
export function createProgram(asJson: boolean): Command {
  const program = new Command('docket')
    .description(
      'Relevant, redacted context for language models, within an exact token budget and on a verifiable ledger.',
    )
    .version(manifest.version)
    .option('--json', 'print the result as JSON')
    .option('--profile <name>', 'the profile to use (default: DOCKET_PROFILE, or "default")')
    .option('--home <dir>', "the folder for store, config and cache (default: DOCKET_HOME, or the system's)")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError(!asJson && 'Add --help to see the usage.')
    .configureOutput({
      outputError: (text, write) =>
        write(
          asJson
            ? `${JSON.stringify({ error: { code: 'invalid_input', message: text.replace(/^error: /, '').trim() } })}\n`
            : text,
        ),
    })
    .addHelpText(
      'after',
      examples(['docket context "cookies with an empty value are dropped"', 'docket packet show last']),
    )
    .exitOverride();

  addContextCommands(program);
  addNavigationCommands(program);
  addEvaluationCommands(program);
  addModelCommands(program);
  addSemanticCommands(program);
  addRunCommands(program);
  addRepositoryCommands(program);
  addGuardCommands(program);
  addPacketCommands(program);
  addMemoryCommands(program);
  addSessionCommands(program);
  addDocumentCommands(program);
  addProjectCommands(program);
  addLineageCommands(program);
  addJobCommands(program);
  addLedgerCommands(program);
  addAgentCommands(program);
  addServerCommands(program);
  addCompletionCommand(program);
  groupCommands(program);
  return program;
}
