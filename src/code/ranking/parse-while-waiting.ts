import { setImmediate as nextTurn } from 'node:timers/promises';
import { History } from '../history/history.ts';
import { parseQuery } from '../query/query.ts';
import { readWording } from '../query/wording.ts';
import type { Workspace } from '../workspace.ts';
import { FILES_TO_READ, shortlistFiles } from './shortlist.ts';

/**
 * Parses the files that best match the task until `awaited` settles. On a first run, ranking has to wait while another
 * thread reads the history, and it will need most of these files. Parsing early changes no result.
 */
export async function parseWhileWaiting(workspace: Workspace, awaited: Promise<unknown>): Promise<void> {
  let isWaiting = true;
  const stop = (): void => {
    isWaiting = false;
  };
  awaited.then(stop, stop);
  await nextTurn();
  const { summary, type } = workspace.request.task;
  if (!isWaiting || !summary) return;
  const query = parseQuery(readWording(summary, { type, namesCode: false }), summary, workspace.index);
  const { files } = shortlistFiles(query, workspace.index, new History([], { hashTerm: () => 0 }));
  for (const { indexed } of files.slice(0, FILES_TO_READ)) {
    await workspace.open(indexed.path)?.chunks();
    await nextTurn();
    if (!isWaiting) return;
  }
}
