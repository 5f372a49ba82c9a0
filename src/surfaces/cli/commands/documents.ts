import type { Command } from 'commander';
import { define, handledBy, paged, subcommandsOf, wholeNumber } from './define.ts';

const handlers = () => import('../handlers/documents.ts');

export function addDocumentCommands(program: Command): void {
  const sub = subcommandsOf(
    define(program, 'document', 'Add the manuals and policies that packets cite', [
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
    .option('--name <name>', "the document's name, or for a folder the start of its documents' names")
    .option('--format <format>', 'markdown, text, html, pdf or docx (default: by the extension)')
    .option('--trusted', "give it the trust of a project's own files")
    .option('--no-trusted', 'count it as external text, as a new document is by default')
    .option('--local-only', 'keep it out of every packet that may leave the machine')
    .option('--no-local-only', 'take that mark off again')
    .action(handledBy(handlers, 'add'));
  sub('sync', 'Bring the documents of every added folder in step with its files', 'sync').action(
    handledBy(handlers, 'sync'),
  );
  paged(sub('list', 'List documents, the last changed first', 'list'))
    .option('--removed', 'list the removed ones, whose texts stay until they are erased')
    .action(handledBy(handlers, 'list'));
  paged(sub('show <document>', "Print a document's passages as they are stored", 'show handbook.pdf')).action(
    handledBy(handlers, 'show'),
  );
  sub('search <words...>', 'Find the passages that match best', 'search refund period')
    .option('--limit <n>', 'how many to list (default: 10)', wholeNumber)
    .action(handledBy(handlers, 'search'));
  sub('remove <document>', 'Take a document out of new packets', 'remove handbook.pdf', 'remove policies --folder')
    .option('--folder', 'stop following the folder of this name, and remove its documents')
    .action(handledBy(handlers, 'remove'));
  sub('folders', 'List the folders that are followed', 'folders').action(handledBy(handlers, 'folders'));
}
