import { type Command, Option } from 'commander';
import { define, handledBy, paged, subcommandsOf, wholeNumber } from './define.ts';

const handlers = () => import('../handlers/guard.ts');

export function addGuardCommands(program: Command): void {
  subcommandsOf(define(program, 'guard', 'Rate the risk of a command', ['docket guard assess "git push --force"']))(
    'assess <command>',
    'Rate a shell command, without running it',
    'assess "rm -r build"',
    'assess --exit-code "$COMMAND" && sh -c "$COMMAND"',
  )
    .option('--project <dir>', "the project's folder (default: the current one)")
    .option('--exit-code', 'exit with 0 for allow and log, 4 for a level that needs an approval, and 3 for block')
    .action(handledBy(handlers, 'assess'));

  const approvals = subcommandsOf(
    define(program, 'approvals', 'Approve or deny pending actions', [
      'docket approvals',
      'docket approvals approve last',
    ]),
    'list',
  );
  paged(approvals('list', 'List pending approvals', 'list --all'))
    .option('--all', 'include decided and expired approvals')
    .action(handledBy(handlers, 'listApprovals'));
  approvals('show <id>', 'Show exactly what would happen', 'show 3f9a1c').action(handledBy(handlers, 'showApproval'));
  approvals('approve <id>', 'Show an action and, after its pause, approve it for one use', 'approve 3f9a1c')
    .option('--yes', 'skip the confirmation')
    .action(handledBy(handlers, 'approve'));
  approvals('deny <id>', 'Deny an action', 'deny 3f9a1c').action(handledBy(handlers, 'deny'));

  const grants = subcommandsOf(
    define(program, 'grants', 'Allow a kind of action for a limited time', [
      'docket grants add tool:run_command --uses 5',
    ]),
    'list',
  );
  paged(grants('list', 'List the active grants', 'list --all'))
    .option('--all', 'include ended grants')
    .action(handledBy(handlers, 'listGrants'));
  grants(
    'add <scope>',
    'Grant tool:NAME, tool:* or op:TYPE (shell, file.write, remote, ...)',
    'add op:remote --uses 3 --seconds 600',
  )
    .addOption(
      new Option('--level <level>', 'the highest level it covers (default: confirm)').choices([
        'confirm',
        'confirm_sensitive',
        'verify',
      ]),
    )
    .option('--seconds <n>', 'its lifetime (default: 300)', wholeNumber)
    .option('--uses <n>', 'how often it can be used (default: 1)', wholeNumber)
    .option('--secret', 'generate a secret that each use must pass in DOCKET_GRANT_SECRET')
    .action(handledBy(handlers, 'addGrant'));
  grants('revoke <id>', 'Revoke a grant', 'revoke 3f9a1c').action(handledBy(handlers, 'revokeGrant'));

  define(program, 'passphrase', 'Set the passphrase for the verify level; scripts pipe in the old and the new one', [
    'docket passphrase',
  ]).action(handledBy(handlers, 'setPassphrase'));

  paged(
    define(program, 'patterns', 'Report refusals, hasty confirmations, retries and repeated low confidence', [
      'docket patterns --kind refusal',
    ]),
  )
    .option('--kind <kind>', 'refusal, hasty_confirmation, retry_after_refusal, low_confidence or wrong_passphrase')
    .action(handledBy(handlers, 'patterns'));
}
