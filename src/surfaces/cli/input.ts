import { buffer } from 'node:stream/consumers';
import { readTextFile, requireText } from '../../base/index.ts';
import { printStatus } from './output.ts';

export function readStdinBytes(): Promise<Buffer> {
  if (process.stdin.isTTY)
    printStatus(`Reading from the keyboard. End with ${process.platform === 'win32' ? 'Ctrl-Z' : 'Ctrl-D'}.`);
  return buffer(process.stdin);
}

export const readStdin = async (): Promise<string> => requireText(await readStdinBytes(), 'stdin');

export async function readFileOrStdin(file: string): Promise<{ text: string; name: string }> {
  return file === '-' ? { text: await readStdin(), name: 'stdin' } : { text: readTextFile(file), name: file };
}

/**
 * Reads a list from stdin. Entries are separated by line breaks, or by NULs as in the output of `find -print0` and `git
 * ls-files -z`.
 */
export async function readListFromStdin(): Promise<string[]> {
  const bytes = await readStdinBytes();
  if (bytes.at(-1) === 0 && bytes.at(-2) !== 0x0a && bytes[0] !== 0xff)
    return bytes.toString().split('\0').filter(Boolean);
  return requireText(bytes, 'stdin')
    .split('\n')
    .map((line) => unquoteGitPath(line.trim()))
    .filter(Boolean);
}

/** Decodes a path that git has quoted. Git quotes non-ASCII names, and writes their bytes in octal. */
function unquoteGitPath(line: string): string {
  if (!/^".*\\.*"$/.test(line)) return line;
  const escapes: Record<string, string> = { t: '\t', n: '\n', r: '\r' };
  const bytes = Buffer.from(line.slice(1, -1))
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (escapes[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
