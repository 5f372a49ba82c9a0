import { existsSync, lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { DocketError, diffLines, formatHunks, groupBy } from '../../base/index.ts';
import { git } from '../../code/index.ts';
import { type EditableFile, newEditable, readEditable, writeEditable } from '../../editing/index.ts';
import { redact } from '../../redact/index.ts';
import type { CodingAgent, FilePart, InstallTarget } from '../agent.ts';
import type { FileChange, Installation } from './installation.ts';
import { setUpReview } from './review.ts';

interface PlannedEdit {
  file: EditableFile;
  purposes: FilePart['purpose'][];
  text: string;
}

/**
 * Computes the new text of every file that would change. Throws an error that names the file if one cannot be edited.
 */
export function planEdits(parts: readonly FilePart[], direction: 'add' | 'remove'): PlannedEdit[] {
  return [...groupBy(parts, ({ path }) => path)].flatMap(([path, ofFile]) => {
    const file = existsSync(path) ? readEditable(path) : newEditable(path);
    const edit: PlannedEdit = { file, purposes: [], text: file.text };
    try {
      for (const part of ofFile) {
        const text = part[direction](edit.text);
        if (text !== edit.text) edit.purposes.push(part.purpose);
        edit.text = text;
      }
    } catch (cause) {
      if (!(cause instanceof DocketError)) throw cause;
      const hint = 'No file was changed. Fix this one, and run the command again.';
      throw new DocketError(cause.code, `Cannot edit ${path}: ${cause.message}`, { hint, cause });
    }
    return edit.text === file.text ? [] : edit;
  });
}

export const isInstalled = (agent: CodingAgent, target: InstallTarget): boolean =>
  planEdits(agent.parts(target), 'remove').length > 0;

/** Adds the MCP server, the hooks and the instructions to an agent's files. Running it again changes nothing. */
export async function install(
  agent: CodingAgent,
  target: InstallTarget,
  { dryRun = false, configFolder }: { dryRun?: boolean | undefined; configFolder?: string } = {},
): Promise<Installation> {
  const { command, args } = target.launch();
  const misread = [command, ...args].find((word) => agent.variables?.test(word));
  if (misread !== undefined) {
    throw new DocketError('invalid_input', `${agent.title} would read a part of "${misread}" as a variable`, {
      hint: 'Use a folder or a name without that part.',
    });
  }
  const changes = await apply(planEdits(agent.parts(target), 'add'), target, dryRun);
  const shared = "The hooks and the MCP entry name this machine's Node and Docket, so keep them out of commits.";
  const review = configFolder === undefined ? undefined : await setUpReview(configFolder, dryRun);
  return {
    changes: [...changes, ...(review?.changes ?? [])],
    notes: [
      ...(agent.obstacles?.(target) ?? []),
      ...(target.scope === 'project' ? [shared] : []),
      ...(review?.notes ?? []),
    ],
  };
}

/** Removes what `install` added. Files and folders that are left empty are deleted, unless git tracks the file. */
export async function uninstall(
  agent: CodingAgent,
  target: InstallTarget,
  { dryRun = false } = {},
): Promise<Installation> {
  return { changes: await apply(planEdits(agent.parts(target), 'remove'), target, dryRun), notes: [] };
}

async function apply(edits: readonly PlannedEdit[], target: InstallTarget, dryRun: boolean): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  for (const { file, purposes, text: edited } of edits) {
    const tracked = edited === '' ? await trackedText(file.path) : undefined;
    const text = tracked !== undefined && HOLDS_NO_VALUE.test(tracked) ? tracked : edited;
    // A symbolic link, such as one into a dotfiles repository, belongs to the user and is kept.
    const isRemoved = text === '' && tracked === undefined && !lstatSync(file.path).isSymbolicLink();
    const hunks = await diffLines(redact(file.text).text, redact(text).text);
    try {
      if (!dryRun && isRemoved) removeWithEmptyFolders(file.path, target);
      else if (!dryRun) writeEditable(file, text || (/\.jsonc?$/.test(file.path) ? '{}\n' : ''));
    } catch (cause) {
      if (!(cause instanceof DocketError) || changes.length === 0) throw cause;
      const done = changes.map(({ path }) => path).join(', ');
      const hint = `These files were changed already: ${done}. Running the command again finishes the rest.`;
      throw new DocketError(cause.code, cause.message, { hint, cause });
    }
    const status = isRemoved ? 'removed' : file.bytes ? 'changed' : 'created';
    changes.push({ path: file.path, purposes, status, diff: formatHunks(hunks) });
  }
  return changes;
}

/**
 * Matches JSON without values, such as `{"mcpServers":{}}`. Removing Docket's entries also removes such empty objects.
 */
const HOLDS_NO_VALUE = /^(?:[\s{}[\],]|"[^"]*"\s*:)*$/;

/** Returns the text that git has staged for a file, or undefined if git does not track it. */
const trackedText = (path: string): Promise<string | undefined> =>
  git(dirname(path), ['cat-file', 'blob', `:./${basename(path)}`]).then(
    (bytes) => bytes.toString().replaceAll('\r\n', '\n'),
    () => undefined,
  );

function removeWithEmptyFolders(path: string, { project, userHome }: InstallTarget): void {
  rmSync(path);
  const isEmpty = (folder: string) => lstatSync(folder).isDirectory() && readdirSync(folder).length === 0;
  for (let folder = dirname(path); ![project, userHome].includes(folder) && isEmpty(folder); folder = dirname(folder))
    rmdirSync(folder);
}
