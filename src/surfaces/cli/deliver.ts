import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { DocketError, messageOf } from '../../base/index.ts';
import { realPathOf } from '../../code/index.ts';
import { replaceFile } from '../../editing/index.ts';
import { printStatus } from './output.ts';

export interface DeliveryOptions {
  output?: string;
  copy?: boolean;
}

const cannotWrite = (path: string, cause: string, hint = 'Name a file in a folder that you can write to.') =>
  new DocketError('invalid_input', `Cannot write to ${path}: ${cause}`, { hint });

/** Checks that --output can be written. Call it before building the packet, which can be slow and is recorded. */
export function assertWritable({ output }: DeliveryOptions): void {
  if (output === undefined || output === '-') return;
  const path = resolve(output);
  let problem: string | undefined;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || output.endsWith('/')) problem = 'it is a folder';
    else if (existing) accessSync(path, constants.W_OK);
    else if (!statSync(dirname(path), { throwIfNoEntry: false })) problem = 'its folder does not exist';
    else accessSync(dirname(path), constants.W_OK);
  } catch (error) {
    problem = messageOf(error);
  }
  if (problem) throw cannotWrite(output, problem);
}

/** Writes text to the file or the clipboard, as the flags request. It is printed to stdout if neither received it. */
export async function deliver(text: string, { output, copy }: DeliveryOptions): Promise<void> {
  const file = output === '-' ? undefined : output;
  if (file !== undefined) save(file, text);
  const isCopied = copy === true && (await copyToClipboard(text, file ?? 'stdout'));
  if (output === '-' || (file === undefined && !isCopied)) process.stdout.write(text);
}

function save(output: string, text: string): void {
  try {
    const existing = statSync(output, { throwIfNoEntry: false });
    // A pipe or a device is written to directly, because an atomic rename would replace it.
    if (existing && !existing.isFile()) writeFileSync(output, text);
    else replaceFile(realPathOf(resolve(output)) ?? resolve(output), Buffer.from(text), existing);
  } catch (error) {
    throw cannotWrite(output, messageOf(error), 'The packet was built: docket packet show last prints it.');
  }
  printStatus(`Wrote ${output}`);
}

async function copyToClipboard(text: string, fallback: string): Promise<boolean> {
  const { writeText } = await import('tinyclip');
  try {
    await writeText(text);
    printStatus('Copied to the clipboard.');
    return true;
  } catch (error) {
    const cause = messageOf((error instanceof Error && error.cause) || error);
    printStatus(`There is no clipboard to copy to (${cause}), so the packet went to ${fallback}.`);
    if (process.platform === 'linux') printStatus('Copying needs a display, and wl-copy, xsel or xclip.');
    return false;
  }
}
