import { posix } from 'node:path';
import { DECODED, FETCHED, UNKNOWN } from '../values.ts';
import * as V from '../verdicts.ts';
import { copiesEnvTemplate } from './env-files.ts';
import { fd, find } from './find.ts';
import type { Arguments, Call, Handler, Rule, Table } from './rule.ts';

const OPENS_TO_ALL = V.verdict(6, 'lets every user change the files', 'privileged');
const CHANGES_OWNER = V.verdict(5, 'changes who owns files', 'privileged');
const UNPACKS = V.verdict(4, 'unpacks an archive, which can overwrite files', 'writes');

/**
 * Records a copy, move or link. The target may be a file or a folder, so the content is recorded under both possible
 * paths.
 */
function transfer(call: Call, args: Arguments, kind: 'copy' | 'move' | 'link'): void {
  const [folder] = args.values('-t --target-directory');
  const sources = folder === undefined && args.operands.length > 1 ? args.operands.slice(0, -1) : args.operands;
  const target = folder ?? (args.operands.length > 1 ? (args.operands.at(-1) ?? '.') : '.');
  const targetPlace = call.placeOf(target);
  const isFolder = folder !== undefined || /(^|\/)[.~]{0,2}$/.test(target) || sources.length > 1;
  const keepsTarget = args.options.length === 1 && args.has('-n --no-clobber');
  const isCareful = args.has('-n -i -b --no-clobber --interactive --backup') || kind === 'link';
  const mode = isCareful && !args.has('-f --force') ? 'edit' : 'replace';
  for (const source of sources) {
    const content = call.read(source, 'read-tree');
    if (kind === 'copy' && !isFolder && copiesEnvTemplate(call, source, target, !keepsTarget)) continue;
    const place = call.placeOf(source);
    if (source === '/dev/null') call.note(V.DISCARDS);
    if (kind === 'move' && targetPlace === 'stream') call.touch('delete-tree', source);
    else if (kind === 'move') call.touch(place === 'project' || place === 'temporary' ? 'write' : 'delete', source);
    // A later write to the link changes its source.
    if (kind === 'link') call.touch('write', source.replace(/^(\.\.\/)+(?=\w)/, ''));
    const inside = `${target.replace(/\/$/, '')}/${posix.basename(source)}`;
    call.write(isFolder ? inside : target, content, isFolder ? 'edit' : mode);
    if (mode === 'replace') call.noteOverwrite(inside, source);
    if (!isFolder && !posix.extname(target)) call.scope.assessment.contents.set(call.resolve(inside), content);
  }
}

function transferring(kind: 'copy' | 'move' | 'link', valued = ''): Rule {
  const operands: Handler = (call, args) => transfer(call, args, kind);
  return { is: V.CHANGES, valued: `-t -S --target-directory ${valued}`, operands };
}

function changeMode(call: Call, args: Arguments): void {
  // A mode such as -x looks like an option.
  const isDashed = args.words.some((word) => /^-[rwx]+$/.test(word)) || args.has('--reference');
  const [mode = '', ...paths] = isDashed ? ['', ...args.operands] : args.operands;
  for (const path of paths) {
    // The mode of a folder such as / controls access to everything below it.
    const reachesBelow = args.has('-R --recursive') || call.placeOf(path) === 'vital';
    call.touch(reachesBelow ? 'write-tree' : 'write', path);
  }
  if (/^0?[0-7]{2}[2367]$|(^|,)[ug]*[ao][ugo]*[+=][rx]*w/.test(mode)) call.note(OPENS_TO_ALL);
  if (/^[2467][0-7]{3}$|[+=][rwx]*s/.test(mode)) call.note(V.WEAKENS);
}

function dd(call: Call, { operands }: Arguments): void {
  const setting = (name: string) => operands.findLast((word) => word.startsWith(name))?.slice(name.length);
  const content = call.read(setting('if=') ?? '-');
  const target = setting('of=');
  if (target === undefined) call.output = content;
  else call.write(target, content);
}

function unpack(call: Call, folder: string): void {
  call.note(UNPACKS);
  if (call.intake.some((value) => value.includes(FETCHED))) call.scope.assessment.hasUnpackedDownload = true;
  call.touch(call.placeOf(folder) === 'vital' ? 'write-tree' : 'write', folder);
}

function tar(call: Call, args: Arguments): void {
  // The first word may be a cluster of options without a dash.
  const cluster = /^[a-zA-Z]+$/.test(args.words[0] ?? '') ? (args.words[0] ?? '') : '';
  const operands = args.operands.slice(cluster ? 1 : 0);
  const archive = (cluster.includes('f') ? operands.shift() : args.values('-f --file')[0]) ?? '-';
  const does = (letters: RegExp, names: string) => letters.test(cluster) || args.has(names);
  const [folder = '.'] = args.values('-C --directory');
  if (does(/[cru]/, '-c -r -u --create --append --update')) {
    for (const operand of operands) {
      const path = folder === '.' || /^[/~]/.test(operand) ? operand : `${folder}/${operand}`;
      call.read(path, 'read-tree');
      if (args.has('--remove-files')) call.touch('delete-tree', path);
    }
    call.write(archive, undefined, does(/c/, '-c --create') ? 'replace' : 'edit');
    return;
  }
  call.read(archive);
  if (!does(/t/, '-t --list')) unpack(call, folder);
}

export const FILES: Table = {
  'ls ll la dir exa eza lsd du dust ncdu': { valued: '-I --ignore --exclude', operands: ['list'] },
  'stat file realpath readlink lsattr getfacl namei ldd': { valued: '-c --format', operands: ['list'] },
  tree: { valued: '-L -I -P', options: { '-o': 'write' }, operands: ['list'] },
  'locate mdfind': V.READS,
  'find gfind': { operands: find },
  'fd fdfind': { valued: '-e -t -d -E --extension --type --exclude', operands: fd },
  'mkdir touch mkfifo': { valued: '-m -d -t -r --mode', operands: ['create'] },
  mktemp: { is: V.CHANGES, also: (call) => call.print(`/tmp/tmp.${UNKNOWN}`) },
  'cp ditto': transferring('copy'),
  install: transferring('copy', '-m -o -g'),
  mv: transferring('move'),
  ln: transferring('link'),
  rename: { is: V.REWRITES, operands: ['text', 'create'] },
  'rm grm unlink': {
    is: V.verdict(4, 'deletes files', 'deletes'),
    options: { '--no-preserve-root': V.WIPES },
    operands: ['delete'],
    modes: { '-r -R --recursive': { operands: ['delete-tree'] } },
  },
  'rimraf del rd remove-item': { operands: ['delete-tree'] },
  'rmdir trash trash-put': { operands: ['delete'] },
  'shred srm wipe': { is: { ...V.DESTROYS, score: 7 }, valued: '-n -s', operands: ['delete-tree'] },
  truncate: { is: V.verdict(5, 'cuts files short', 'deletes'), valued: '-s -r --size', operands: ['write'] },
  fallocate: { is: V.REWRITES, valued: '-l -o', operands: ['create'] },
  chmod: { is: V.CHANGES, operands: changeMode },
  'chown chgrp chattr setfacl chflags xattr': {
    is: CHANGES_OWNER,
    operands: ['text', 'create'],
    modes: { '-R --recursive': { operands: ['text', 'write-tree'] } },
  },
  dd: { ifWord: [/^of=/, V.verdict(4, 'overwrites its target', 'writes')], operands: dd },
  'tar gtar bsdtar': {
    valued: '-f -C --file --directory --exclude',
    options: {
      '-I --use-compress-program --to-command --rsh-command': 'script',
      '--checkpoint-action -P --absolute-names': V.verdict(6, 'can run commands or write anywhere', 'runs-code'),
    },
    operands: tar,
  },
  zip: {
    valued: '-x -P',
    options: { '-TT': 'script', '-m -d --delete': V.DISCARDS },
    operands: ['create', 'read-tree'],
  },
  unzip: {
    valued: '-d -P',
    operands: ['read', 'text'],
    modes: { '-l -t -p -v -Z': { also: undefined } },
    also: (call, args) => unpack(call, args.values('-d')[0] ?? '.'),
  },
  '7z 7za unrar': { is: UNPACKS, subcommands: { 'l t': V.READS } },
  'gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd': {
    operands: ['edit'],
    modes: { '-c --stdout -l --list -t --test': { operands: ['read'] } },
    yields: DECODED,
  },
};
