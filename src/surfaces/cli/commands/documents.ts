import type { Command } from 'commander';
import { define, handledBy, paged, subcommandsOf, wholeNumber } from './define.ts';

const handlers = () => import('../handlers/documents.ts');

export function addDocumentCommands(program: Command): void {
  const sub = subcommandsOf(
    define(program, 'document', 'Manage the manuals and policies that packets cite', [
      'docket document add handbook.pdf policies/',
    ]).alias('documents'),
    'list',
  );
  sub(
    'add <paths...>',
    'Add files or folders of Markdown, text, HTML, PDF or DOCX; a document of the same name is replaced',
    'add handbook.pdf policies/',
    'add - --name refunds.md < draft.md',
  )
    .option('--name <name>', "the document's name, or a folder's name prefix")
    .option('--format <format>', 'markdown, text, html, pdf or docx (default: from the extension)')
    .option('--trusted', "trust it like a project's own files")
    .option('--no-trusted', 'treat it as external text (the default when new)')
    .option('--local-only', 'keep it out of every packet that may leave the machine')
    .option('--no-local-only', 'remove the localOnly mark')
    .action(handledBy(handlers, 'add'));
  sub('sync', 'Update documents from the files in every added folder', 'sync').action(handledBy(handlers, 'sync'));
  paged(sub('list', 'List documents, the last changed first', 'list'))
    .option('--removed', 'list removed documents, which are kept until erased')
    .action(handledBy(handlers, 'list'));
  paged(sub('show <document>', "Print a document's passages as they are stored", 'show handbook.pdf')).action(
    handledBy(handlers, 'show'),
  );
  sub('search <words...>', 'Find the passages that match best', 'search refund period')
    .option('--limit <n>', 'how many to list (default: 10)', wholeNumber)
    .action(handledBy(handlers, 'search'));
  sub('remove <document>', 'Leave a document out of new packets', 'remove handbook.pdf', 'remove policies --folder')
    .option('--folder', 'stop following the folder of this name, and remove its documents')
    .action(handledBy(handlers, 'remove'));
  sub('folders', 'List the folders that are followed', 'folders').action(handledBy(handlers, 'folders'));
}
