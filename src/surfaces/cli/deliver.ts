import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { DocketError, messageOf } from '../../base/index.ts';
import { realPathOf } from '../../code/index.ts';
import { replaceFile } from '../../editing/index.ts';
import { tell } from './output.ts';

export interface DeliveryOptions {
  output?: string;
  copy?: boolean;
}

const cannotWrite = (path: string, cause: string, hint = 'Name a file in a folder that you can write to.') =>
  new DocketError('invalid_input', `Cannot write to ${path}: ${cause}`, { hint });

/** Refuses before the packet is built, since that can take long and is recorded. */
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

/** Sends text to the file and the clipboard that were asked for. It goes to stdout if it went nowhere else. */
export async function deliver(text: string, { output, copy }: DeliveryOptions): Promise<void> {
  const file = output === '-' ? undefined : output;
  if (file !== undefined) save(file, text);
  const isCopied = copy === true && (await copyToClipboard(text, file ?? 'stdout'));
  if (output === '-' || (file === undefined && !isCopied)) process.stdout.write(text);
}

function save(output: string, text: string): void {
  try {
    const existing = statSync(output, { throwIfNoEntry: false });
    // A rename would replace a pipe or a device, where the user meant to write into it.
    if (existing && !existing.isFile()) writeFileSync(output, text);
    else replaceFile(realPathOf(resolve(output)) ?? resolve(output), Buffer.from(text), existing);
  } catch (error) {
    throw cannotWrite(output, messageOf(error), 'The packet was built: docket packet show last prints it.');
  }
  tell(`Wrote ${output}`);
}

async function copyToClipboard(text: string, fallback: string): Promise<boolean> {
  const { writeText } = await import('tinyclip');
  try {
    await writeText(text);
    tell('Copied to the clipboard.');
    return true;
  } catch (error) {
    const cause = messageOf((error instanceof Error && error.cause) || error);
    tell(`There is no clipboard to copy to (${cause}), so the packet went to ${fallback}.`);
    if (process.platform === 'linux') tell('Copying needs a display, and wl-copy, xsel or xclip.');
    return false;
  }
}
