// Simulates a power cut: after the writer is killed, its folder is reset to the data that had been synced.
import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  linkSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratch } from '../support.mjs';

const BLOCK_BYTES = 4096;

let library;
function compiledLibrary() {
  if (library) return library;
  library = join(scratch(), 'synced.so');
  execFileSync('cc', ['-shared', '-fPIC', '-o', library, fileURLToPath(new URL('synced.c', import.meta.url))]);
  return library;
}

const filesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? entry.name : []));

/** Adds each unsynced block with the probability `share`, because a disk may have written any of them. */
function withSomeBlocks(synced, live, share, random) {
  let content = synced;
  for (let at = 0; at < live.length; at += BLOCK_BYTES) {
    if (random() >= share) continue;
    const block = live.subarray(at, at + BLOCK_BYTES);
    if (content.length < at + block.length) content = Buffer.concat([content], live.length);
    block.copy(content, at);
  }
  return content;
}

/**
 * Treats the folder's current content as synced. Returns the environment for a writer, and a function that simulates
 * the power cut after the writer has exited.
 */
export function watchDisk(home) {
  const disk = scratch();
  const names = filesIn(home).map((name) => {
    const { ino } = statSync(join(home, name));
    copyFileSync(join(home, name), join(disk, String(ino)));
    linkSync(join(home, name), join(disk, `${ino}.live`));
    return `${ino} ${name}\n`;
  });
  writeFileSync(join(disk, 'names'), names.join(''));
  const read = (name) => (existsSync(join(disk, name)) ? readFileSync(join(disk, name)) : Buffer.alloc(0));
  return {
    env: { LD_PRELOAD: compiledLibrary(), WATCHED: home, DISK: disk },
    cut(share, random) {
      for (const name of filesIn(home)) rmSync(join(home, name));
      for (const [, inode, name] of String(read('names')).matchAll(/(\d+) (.+)/g))
        writeFileSync(join(home, name), withSomeBlocks(read(inode), read(`${inode}.live`), share, random));
      rmSync(disk, { recursive: true });
    },
  };
}
