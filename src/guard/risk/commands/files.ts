import { posix } from 'node:path';
import { DECODED, FETCHED, UNKNOWN } from '../values.ts';
import * as V from '../verdicts.ts';
import { copiesEnvTemplate } from './env-files.ts';
import { fd, find } from './find.ts';
import type { Arguments, CommandHandler, CommandRule, CommandTable, RatedCall } from './rule.ts';

const OPENS_TO_ALL = V.verdict(6, 'lets every user change the files', 'privileged');
const CHANGES_OWNER = V.verdict(5, 'changes who owns files', 'privileged');
const UNPACKS = V.verdict(4, 'unpacks an archive, which can overwrite files', 'writes');

/**
 * Records a copy, move or link. The target may be a file or a folder, so the content is recorded under both possible
 * paths.
 */
function transfer(call: RatedCall, args: Arguments, kind: 'copy' | 'move' | 'link'): void {
  const [folder] = args.values('-t --target-directory');
  const sources = folder === undefined && args.operands.length > 1 ? args.operands.slice(0, -1) : args.operands;
  const target = folder ?? (args.operands.length > 1 ? (args.operands.at(-1) ?? '.') : '.');
  const targetLocation = call.locationOf(target);
  const isFolder = folder !== undefined || /(^|\/)[.~]{0,2}$/.test(target) || sources.length > 1;
  const keepsTarget = args.options.length === 1 && args.has('-n --no-clobber');
  const isCareful = args.has('-n -i -b --no-clobber --interactive --backup') || kind === 'link';
  const mode = isCareful && !args.has('-f --force') ? 'edit' : 'replace';
  for (const source of sources) {
    const content = call.read(source, 'read-tree');
    if (kind === 'copy' && !isFolder && copiesEnvTemplate(call, source, target, !keepsTarget)) continue;
    const location = call.locationOf(source);
    if (source === '/dev/null') call.note(V.DISCARDS);
    if (kind === 'move' && targetLocation === 'stream') call.touch('delete-tree', source);
    else if (kind === 'move')
      call.touch(location === 'project' || location === 'temporary' ? 'write' : 'delete', source);
    // Creating a link counts as a write to its source, because a later write to the link would change the source.
    if (kind === 'link') call.touch('write', source.replace(/^(\.\.\/)+(?=\w)/, ''));
    const inside = `${target.replace(/\/$/, '')}/${posix.basename(source)}`;
    call.write(isFolder ? inside : target, content, isFolder ? 'edit' : mode);
    if (mode === 'replace') call.noteOverwrite(inside, source);
    if (!isFolder && !posix.extname(target)) call.scope.analysis.contents.set(call.resolve(inside), content);
  }
}

function transferring(kind: 'copy' | 'move' | 'link', valueOptions = ''): CommandRule {
  const operands: CommandHandler = (call, args) => transfer(call, args, kind);
  return { verdict: V.CHANGES, valueOptions: `-t -S --target-directory ${valueOptions}`, operands };
}

function changeMode(call: RatedCall, args: Arguments): void {
  // A mode such as -x is parsed as an option, and then every operand is a path. The same holds with --reference.
  const isDashed = args.words.some((word) => /^-[rwx]+$/.test(word)) || args.has('--reference');
  const [mode = '', ...paths] = isDashed ? ['', ...args.operands] : args.operands;
  for (const path of paths) {
    // Changing a folder such as / counts as recursive, because its mode controls access to everything below it.
    const reachesBelow = args.has('-R --recursive') || call.locationOf(path) === 'vital';
    call.touch(reachesBelow ? 'write-tree' : 'write', path);
  }
  if (/^0?[0-7]{2}[2367]$|(^|,)[ug]*[ao][ugo]*[+=][rx]*w/.test(mode)) call.note(OPENS_TO_ALL);
  if (/^[2467][0-7]{3}$|[+=][rwx]*s/.test(mode)) call.note(V.WEAKENS);
}

function dd(call: RatedCall, { operands }: Arguments): void {
  const setting = (name: string) => operands.findLast((word) => word.startsWith(name))?.slice(name.length);
  const content = call.read(setting('if=') ?? '-');
  const target = setting('of=');
  if (target === undefined) call.output = content;
  else call.write(target, content);
}

function unpack(call: RatedCall, folder: string): void {
  call.note(UNPACKS);
  if (call.inputs.some((value) => value.includes(FETCHED))) call.scope.analysis.hasUnpackedDownload = true;
  call.touch(call.locationOf(folder) === 'vital' ? 'write-tree' : 'write', folder);
}

function tar(call: RatedCall, args: Arguments): void {
  // The first word may be a cluster of options without a dash.
  const cluster = /^[a-zA-Z]+$/.test(args.words[0] ?? '') ? (args.words[0] ?? '') : '';
  const operands = args.operands.slice(cluster ? 1 : 0);
  const archive = (cluster.includes('f') ? operands.shift() : args.values('-f --file')[0]) ?? '-';
  const hasFlag = (letters: RegExp, names: string) => letters.test(cluster) || args.has(names);
  const [folder = '.'] = args.values('-C --directory');
  if (hasFlag(/[cru]/, '-c -r -u --create --append --update')) {
    for (const operand of operands) {
      const path = folder === '.' || /^[/~]/.test(operand) ? operand : `${folder}/${operand}`;
      call.read(path, 'read-tree');
      if (args.has('--remove-files')) call.touch('delete-tree', path);
    }
    call.write(archive, undefined, hasFlag(/c/, '-c --create') ? 'replace' : 'edit');
    return;
  }
  call.read(archive);
  if (!hasFlag(/t/, '-t --list')) unpack(call, folder);
}

export const FILES: CommandTable = {
  'ls ll la dir exa eza lsd du dust ncdu': { valueOptions: '-I --ignore --exclude', operands: ['list'] },
  'stat file realpath readlink lsattr getfacl namei ldd': { valueOptions: '-c --format', operands: ['list'] },
  tree: { valueOptions: '-L -I -P', options: { '-o': 'write' }, operands: ['list'] },
  'locate mdfind': V.READS,
  'find gfind': { operands: find },
  'fd fdfind': { valueOptions: '-e -t -d -E --extension --type --exclude', operands: fd },
  'mkdir touch mkfifo': { valueOptions: '-m -d -t -r --mode', operands: ['create'] },
  mktemp: { verdict: V.CHANGES, also: (call) => call.print(`/tmp/tmp.${UNKNOWN}`) },
  'cp ditto': transferring('copy'),
  install: transferring('copy', '-m -o -g'),
  mv: transferring('move'),
  ln: transferring('link'),
  rename: { verdict: V.REWRITES, operands: ['text', 'create'] },
  'rm grm unlink': {
    verdict: V.verdict(4, 'deletes files', 'deletes'),
    options: { '--no-preserve-root': V.WIPES },
    operands: ['delete'],
    modes: { '-r -R --recursive': { operands: ['delete-tree'] } },
  },
  'rimraf del rd remove-item': { operands: ['delete-tree'] },
  'rmdir trash trash-put': { operands: ['delete'] },
  'shred srm wipe': { verdict: { ...V.DESTROYS, score: 7 }, valueOptions: '-n -s', operands: ['delete-tree'] },
  truncate: { verdict: V.verdict(5, 'cuts files short', 'deletes'), valueOptions: '-s -r --size', operands: ['write'] },
  fallocate: { verdict: V.REWRITES, valueOptions: '-l -o', operands: ['create'] },
  chmod: { verdict: V.CHANGES, operands: changeMode },
  'chown chgrp chattr setfacl chflags xattr': {
    verdict: CHANGES_OWNER,
    operands: ['text', 'create'],
    modes: { '-R --recursive': { operands: ['text', 'write-tree'] } },
  },
  dd: { ifWord: [/^of=/, V.verdict(4, 'overwrites its target', 'writes')], operands: dd },
  'tar gtar bsdtar': {
    valueOptions: '-f -C --file --directory --exclude',
    options: {
      '-I --use-compress-program --to-command --rsh-command': 'script',
      '--checkpoint-action -P --absolute-names': V.verdict(6, 'can run commands or write anywhere', 'runs-code'),
    },
    operands: tar,
  },
  zip: {
    valueOptions: '-x -P',
    options: { '-TT': 'script', '-m -d --delete': V.DISCARDS },
    operands: ['create', 'read-tree'],
  },
  unzip: {
    valueOptions: '-d -P',
    operands: ['read', 'text'],
    modes: { '-l -t -p -v -Z': { also: undefined } },
    also: (call, args) => unpack(call, args.values('-d')[0] ?? '.'),
  },
  '7z 7za unrar': { verdict: UNPACKS, subcommands: { 'l t': V.READS } },
  'gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd': {
    operands: ['edit'],
    modes: { '-c --stdout -l --list -t --test': { operands: ['read'] } },
    outputOrigin: DECODED,
  },
};
