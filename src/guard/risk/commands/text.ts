import type { Reach } from '../reach.ts';
import { readPatch } from '../tools/read-patch.ts';
import { DECODED } from '../values.ts';
import * as V from '../verdicts.ts';
import type { Arguments, Call, Rule, Table } from './rule.ts';
import { awk, sed } from './text-programs.ts';

const OUTPUT = { '-o --output': 'write' } as const;
const reader = (valued = '', more: Rule = {}): Rule => ({ valued, operands: ['read'], ...more });

/** Passes the input through as the output, since a filter prints a subset of the lines that it reads. */
function passesLines(call: Call, { operands }: Arguments): void {
  if (operands.length === 0) call.output = call.input;
}

/** Records the reads of a search. It is recursive if `filters` is set. */
function search(call: Call, args: Arguments, reach: Reach | undefined, prefersInput = false): void {
  const paths = args.has('-e --regexp -f --file --files') ? args.operands : args.operands.slice(1);
  const searchesFolder = paths.length === 0 && reach && !(prefersInput && call.input !== '');
  for (const path of searchesFolder ? ['.'] : paths) call.read(path, reach ? 'read-tree' : 'read', reach);
  for (const glob of args.values('--include -g --glob --iglob')) if (!glob.startsWith('!')) call.mention(glob);
}

function grep(call: Call, args: Arguments): void {
  const isRecursive =
    call.subject.endsWith('rgrep') ||
    args.has('-r -R --recursive --dereference-recursive') ||
    args.values('-d --directories').some((action) => action.startsWith('rec'));
  const [only, skippedFiles] = [args.values('--include'), args.values('--exclude')];
  // If both are given, their order decides, so neither is used to rule a file out.
  const byName = only.length > 0 && skippedFiles.length > 0 ? {} : { only, skippedFiles };
  search(call, args, isRecursive ? { ...byName, skippedFolders: args.values('--exclude-dir') } : undefined);
}

function ripgrep(call: Call, args: Arguments): void {
  const globs = args.values('-g --glob');
  const only = globs.filter((glob) => !glob.startsWith('!'));
  // A glob overrides the ignore rules, and also any earlier glob.
  const isChosen = only.length > 0 || args.has('--iglob');
  const skipped = isChosen ? [] : globs.map((glob) => glob.slice(1));
  const isWide = isChosen || call.subject.endsWith('ack') || args.has('-u -U --unrestricted --skip-vcs-ignores');
  const reach = {
    only: args.has('--iglob') ? [] : only,
    skippedFiles: skipped,
    skippedFolders: skipped,
    skipsIgnored: !isWide && !args.words.some((word) => word.startsWith('--no-ignore')),
    skipsHidden: !isWide && !args.words.some((word) => /^(--hidden|-[a-zA-Z]*\.)/.test(word)),
  };
  // With --files, ripgrep only lists the files.
  search(call, args, args.words.includes('--files') ? undefined : reach, true);
}

const SEARCH_OPTIONS =
  '-e -m -A -B -C --regexp --max-count --context --after-context --before-context --include --exclude --exclude-dir';

function query(call: Call, args: Arguments): void {
  const operands = args.operands.filter((word) => !/^(e|eval|eval-all)$/.test(word));
  const [filter = '', ...files] = args.has('-f --from-file') ? ['', ...operands] : operands;
  // After --arg NAME, the value is left among the operands, so the filter comes one operand later.
  const offset = args.values('--arg --argjson').length;
  for (const file of files.slice(offset)) {
    if (args.has('-i --inplace --in-place')) call.write(file, undefined, 'edit');
    call.read(file);
  }
  if (/\$ENV\b|(^|[\s|(])env\b/.test(filter)) call.note(V.SHOWS_SECRETS);
}

function cat(call: Call, { operands }: Arguments): void {
  call.output = (operands.length > 0 ? operands : ['-']).map((path) => call.read(path)).join('');
}

export const TEXT: Table = {
  cat: { operands: cat },
  'head tail': reader('-n -c --lines --bytes', { also: passesLines }),
  'tac nl wc more most zcat bzcat xzcat zless strings hexdump od fold fmt expand unexpand pr comm cmp tsort': reader(),
  'md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum md5 cksum b2sum sum diffstat delta': reader(),
  'nm objdump readelf otool size pdfinfo ffprobe identify zipinfo cloc tokei scc shellcheck glow': reader(),
  'cut paste join column': reader('-d -f -c -b -s'),
  'diff diff3 sdiff colordiff': { valued: '-x -I -U --exclude', operands: ['read-tree'] },
  less: reader('-p', { options: { '-o -O --log-file': 'write' }, ifWord: [/^\+.*[!|]/, V.COMPUTED] }),
  'bat batcat': reader('-l -r --language --line-range', { options: { '--pager': 'script' } }),
  'man info whatis apropos tldr': { is: V.READS, options: { '-P --pager': 'script', '-H --html': V.RUNS } },
  'sort shuf': reader('-k -t -S', { options: { ...OUTPUT, '--compress-program': 'script' }, also: passesLines }),
  uniq: { valued: '-f -s -w', operands: ['read', 'write'], also: passesLines },
  iconv: reader('-f -t', { options: OUTPUT }),
  xmllint: reader('--xpath', { options: OUTPUT }),
  'fzf sk': { is: V.READS, options: { '--preview': 'script', '--bind': V.COMPUTED } },
  'bc numfmt factor basename dirname': V.READS,
  tr: { is: V.READS, yields: DECODED },
  rev: reader('', { yields: DECODED }),
  'base64 base32 basenc uudecode': reader('-w', { options: OUTPUT, yields: DECODED }),
  xxd: { valued: '-l -s -c -g', operands: ['read', 'write'], yields: DECODED },
  'grep egrep fgrep zgrep ggrep rgrep': {
    valued: `${SEARCH_OPTIONS} -d --directories`,
    options: { '-f --file': 'read' },
    operands: grep,
  },
  'rg ag ack': {
    valued: `${SEARCH_OPTIONS} -g -t -T -j -M -r --glob --iglob --type --type-not --replace --max-depth --sort`,
    options: { '-f --file': 'read', '--pre --hostname-bin --pager': 'script' },
    operands: ripgrep,
  },
  'jq yq gojq': { valued: '--arg --argjson --indent -o', options: { '-f --from-file': 'read' }, operands: query },
  'sed gsed': { valued: '-e -f -l --expression --file', operands: sed },
  'awk gawk mawk nawk': { valued: '-F -v -f -e -i --file --source', operands: awk },
  'tee sponge': {
    operands(call, args) {
      for (const path of args.operands) call.write(path, call.input, args.has('-a --append') ? 'append' : 'replace');
      call.output = call.input;
    },
  },
  envsubst: { is: V.verdict(2, 'fills in variables from the environment', 'secrets') },
  'dos2unix unix2dos': { operands: ['edit'] },
  sd: { operands: ['text', 'text', 'edit'] },
  'split csplit': {
    is: V.REWRITES,
    valued: '-b -l -n -a',
    options: { '--filter': 'script' },
    operands: ['read', 'write'],
  },
  // Codex's shell has this command built in, and models use it with a here-document.
  apply_patch: {
    is: V.REWRITES,
    also(call, { words }) {
      for (const file of readPatch(words[0] ?? call.input)) {
        if (file.access === 'write') call.write(file.path, file.content, 'edit');
        else call.touch(file.access, file.path);
      }
    },
  },
  patch: {
    is: V.REWRITES,
    valued: '-p',
    options: { '-i --input': 'read', '-o': 'write', '-d': 'folder' },
    operands: ['edit', 'read'],
  },
  'vi vim nvim nano emacs ed ex code subl sudoedit': {
    is: V.verdict(4, 'opens an editor, which can change and run anything', 'writes'),
    valued: '-c --cmd',
    operands: ['edit'],
    also(call, { words }) {
      for (const word of words) if (/^[+:]{0,2}!/.test(word)) call.runScript(word.slice(word.indexOf('!') + 1));
    },
  },
  'pbcopy xclip xsel wl-copy': { is: V.verdict(2, 'uses the clipboard', 'outside-project') },
  'pbpaste wl-paste': V.verdict(4, 'reads the clipboard', 'secrets'),
};
