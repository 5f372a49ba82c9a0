import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { diffLines, formatHunks } from '../base/index.ts';
import type { ProjectFiles } from '../code/index.ts';
import { type EditableFile, newEditable, readEditable, writeEditable } from '../editing/index.ts';
import type { Prepared } from './tools/tool.ts';

export interface OpenFile extends EditableFile {
  /** From the project's root, with links resolved. */
  name: string;
}

export function openFile(files: ProjectFiles, given: string): OpenFile {
  const name = files.locate(given);
  const path = join(files.project.root, name);
  return { ...(existsSync(path) ? readEditable(path) : newEditable(path)), name };
}

/** Of the redacted texts, since a diff is shown and stored. Each is scanned whole, which a hunk could not be. */
async function diffOf({ redact }: ProjectFiles, file: OpenFile, text: string): Promise<string> {
  const hunks = await diffLines(redact(file.text).text, redact(text).text);
  return hunks.length === 0
    ? ''
    : `--- ${file.bytes ? `a/${file.name}` : '/dev/null'}\n+++ b/${file.name}\n${formatHunks(hunks)}\n`;
}

export interface Write extends Prepared {
  preview: string;
  perform(): void;
}

const IMPORT = /^\s*(import|from|use)\s|\brequire\(/;

/** The guard rates the new lines with the imports that give them their sense, or a file would answer for all it did before. */
export async function prepareWrite(
  files: ProjectFiles,
  file: OpenFile,
  text: string,
  { onlyComments = false } = {},
): Promise<Write> {
  const old = new Set(file.text.split('\n'));
  const fresh = file.bytes
    ? text
        .split('\n')
        .filter((line) => !old.has(line) || IMPORT.test(line))
        .join('\n')
    : text;
  return {
    action: { kind: 'file', operation: 'write', path: file.name, content: onlyComments ? undefined : fresh },
    preview: await diffOf(files, file, text),
    exactly: JSON.stringify([file.text, text]),
    perform: () => writeEditable(file, text),
  };
}
