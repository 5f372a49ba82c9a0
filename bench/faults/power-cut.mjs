// Simulates a power cut: after the writer is killed, its folder is put back to what had been synced.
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

/** A disk may have written some of the unsynced blocks, in any order. Each is kept with the probability `share`. */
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

/** Takes the folder as synced now. Gives the environment for a writer, and the function that cuts the power after its end. */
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
