// Synchronous stdin and stdout for hooks. Node's streams take several milliseconds to load, which a hook would pay on
// every tool call, so they are only a fallback for non-blocking pipes.
import { readSync, writeSync } from 'node:fs';

const CHUNK_BYTES = 64 * 1024;

export async function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  try {
    do {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      chunks.push(chunk.subarray(0, readSync(0, chunk)));
    } while (chunks.at(-1)?.length);
  } catch {
    for await (const chunk of process.stdin) chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export function writeAndExit(text: string): void {
  let rest = Buffer.from(text);
  try {
    while (rest.length > 0) rest = rest.subarray(writeSync(1, rest));
    process.exit(0);
  } catch {
    process.stdout.write(rest, (error) => process.exit(error ? 1 : 0));
  }
}
