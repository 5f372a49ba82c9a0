import { firstLine, shortId } from '../../../base/index.ts';
import type { Commit } from '../../../index.ts';
import { withClient } from '../client.ts';
import { authorOf, describeCommit, reportCommit } from '../describe-commit.ts';
import { type GlobalOptions, type PageOptions, print, printPage, printStatus, table, toSeconds } from '../output.ts';

interface UndoOptions extends GlobalOptions {
  dryRun?: boolean;
}

export async function promote(options: GlobalOptions, id: string): Promise<void> {
  reportCommit(options, await withClient(options, ({ memory }) => memory.promote(id)));
}

export async function reject(options: GlobalOptions, id: string): Promise<void> {
  print(options, await withClient(options, ({ memory }) => memory.reject(id)), (commit) => [
    `Rejected ${shortId(commit.id)}.`,
  ]);
}

export async function log(
  options: PageOptions & { status?: 'committed' | 'quarantined' | 'rejected' },
  target?: string,
): Promise<void> {
  const { status, limit, cursor } = options;
  const page = await withClient(options, ({ memory }) => memory.log({ status, target, limit, cursor }));
  printPage(options, page, ['COMMIT', 'AT', 'AUTHOR', 'CHANGES', 'MESSAGE'], (commit) => [
    shortId(commit.id),
    toSeconds(commit.decidedAt ?? commit.createdAt),
    authorOf(commit),
    `${commit.changes}${commit.flags.length > 0 ? ', flagged' : ''}`,
    firstLine(commit.message, 80),
  ]);
}

export async function show(options: GlobalOptions, id: string): Promise<void> {
  print(options, await withClient(options, ({ memory }) => memory.show(id)), describeCommit);
}

export async function blame(options: GlobalOptions, target: string): Promise<void> {
  const blamed = await withClient(options, ({ memory }) => memory.blame(target));
  print(options, blamed, ({ lines }) =>
    table(lines.map(({ commitId, actor, at, text }) => [shortId(commitId), actor, at.slice(0, 10), text])),
  );
  if (blamed.lines.length === 0) printStatus(`It has no text now. See its commits with: docket memory log ${target}`);
}

export async function rollback(options: UndoOptions, id: string): Promise<void> {
  reportUndo(options, await withClient(options, ({ memory }) => memory.rollback(id, { dryRun: options.dryRun })));
}

export async function restore(options: UndoOptions & { to: string }): Promise<void> {
  const { to, dryRun } = options;
  reportUndo(options, await withClient(options, ({ memory }) => memory.restore({ to, dryRun })));
}

function reportUndo(options: UndoOptions, commit: Commit): void {
  if (!options.dryRun) {
    reportCommit(options, commit);
    return;
  }
  print(options, commit, () => describeCommit(commit).slice(2));
  printStatus('This was a dry run: nothing changed.');
}
