import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { diffLines, formatHunks } from '../base/index.ts';
import type { ProjectFiles } from '../code/index.ts';
import { type EditableFile, newEditable, readEditable, writeEditable } from '../editing/index.ts';
import type { PreparedCall } from './tools/guarded-tool.ts';

export interface OpenFile extends EditableFile {
  /** The path relative to the project's root, with symbolic links resolved. */
  name: string;
}

/** Opens a project file for editing. A file that does not exist yet is opened as empty. */
export function openFile(files: ProjectFiles, given: string): OpenFile {
  const name = files.locate(given);
  const path = join(files.project.root, name);
  return { ...(existsSync(path) ? readEditable(path) : newEditable(path)), name };
}

/**
 * Returns a diff of the redacted texts, because diffs are shown and stored. The texts are redacted before diffing,
 * because a hunk may contain only part of a secret.
 */
async function diffOf({ redact }: ProjectFiles, file: OpenFile, text: string): Promise<string> {
  const hunks = await diffLines(redact(file.text).text, redact(text).text);
  return hunks.length === 0
    ? ''
    : `--- ${file.bytes ? `a/${file.name}` : '/dev/null'}\n+++ b/${file.name}\n${formatHunks(hunks)}\n`;
}

export interface PreparedWrite extends PreparedCall {
  preview: string;
  perform(): void;
}

const IMPORT = /^\s*(import|from|use)\s|\brequire\(/;

/**
 * Prepares a file write for the guard. The guard rates only the new lines, and the imports that give them meaning.
 * Otherwise every edit would be rated for all the code that the file already had.
 */
export async function prepareWrite(
  files: ProjectFiles,
  file: OpenFile,
  text: string,
  { onlyComments = false } = {},
): Promise<PreparedWrite> {
  const old = new Set(file.text.split('\n'));
  const newLines = file.bytes
    ? text
        .split('\n')
        .filter((line) => !old.has(line) || IMPORT.test(line))
        .join('\n')
    : text;
  return {
    action: { kind: 'file', operation: 'write', path: file.name, content: onlyComments ? undefined : newLines },
    preview: await diffOf(files, file, text),
    exactly: JSON.stringify([file.text, text]),
    perform: () => writeEditable(file, text),
  };
}
