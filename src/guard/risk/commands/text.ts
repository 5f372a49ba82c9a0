import type { ReadFilters } from '../read-filters.ts';
import { readPatch } from '../tools/read-patch.ts';
import { DECODED } from '../values.ts';
import * as V from '../verdicts.ts';
import type { Arguments, CommandRule, CommandTable, RatedCall } from './rule.ts';
import { awk, sed } from './text-programs.ts';

const OUTPUT = { '-o --output': 'write' } as const;
const reader = (valueOptions = '', more: CommandRule = {}): CommandRule => ({
  valueOptions,
  operands: ['read'],
  ...more,
});

/** Passes the input through as the output, since a filter prints a subset of the lines that it reads. */
function passesLines(call: RatedCall, { operands }: Arguments): void {
  if (operands.length === 0) call.output = call.input;
}

/** Records the reads of a search. It is recursive if `filters` is set. */
function search(call: RatedCall, args: Arguments, filters: ReadFilters | undefined, prefersInput = false): void {
  const paths = args.has('-e --regexp -f --file --files') ? args.operands : args.operands.slice(1);
  const searchesFolder = paths.length === 0 && filters && !(prefersInput && call.input !== '');
  for (const path of searchesFolder ? ['.'] : paths) call.read(path, filters ? 'read-tree' : 'read', filters);
  for (const glob of args.values('--include -g --glob --iglob')) if (!glob.startsWith('!')) call.readIfForbidden(glob);
}

function grep(call: RatedCall, args: Arguments): void {
  const isRecursive =
    call.subject.endsWith('rgrep') ||
    args.has('-r -R --recursive --dereference-recursive') ||
    args.values('-d --directories').some((action) => action.startsWith('rec'));
  const [only, skippedFiles] = [args.values('--include'), args.values('--exclude')];
  // If both `--include` and `--exclude` are given, the result depends on their order, so neither is used to rule a file
  // out.
  const byName = only.length > 0 && skippedFiles.length > 0 ? {} : { only, skippedFiles };
  search(call, args, isRecursive ? { ...byName, skippedFolders: args.values('--exclude-dir') } : undefined);
}

function ripgrep(call: RatedCall, args: Arguments): void {
  const globs = args.values('-g --glob');
  const only = globs.filter((glob) => !glob.startsWith('!'));
  // A glob that selects files cancels the other filters, because it overrides the ignore rules and any earlier glob.
  const isChosen = only.length > 0 || args.has('--iglob');
  const skipped = isChosen ? [] : globs.map((glob) => glob.slice(1));
  const isWide = isChosen || call.subject.endsWith('ack') || args.has('-u -U --unrestricted --skip-vcs-ignores');
  const filters = {
    only: args.has('--iglob') ? [] : only,
    skippedFiles: skipped,
    skippedFolders: skipped,
    skipsIgnored: !isWide && !args.words.some((word) => word.startsWith('--no-ignore')),
    skipsHidden: !isWide && !args.words.some((word) => /^(--hidden|-[a-zA-Z]*\.)/.test(word)),
  };
  // With --files, ripgrep only lists the files.
  search(call, args, args.words.includes('--files') ? undefined : filters, true);
}

const SEARCH_OPTIONS =
  '-e -m -A -B -C --regexp --max-count --context --after-context --before-context --include --exclude --exclude-dir';

function query(call: RatedCall, args: Arguments): void {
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

function cat(call: RatedCall, { operands }: Arguments): void {
  call.output = (operands.length > 0 ? operands : ['-']).map((path) => call.read(path)).join('');
}

export const TEXT: CommandTable = {
  cat: { operands: cat },
  'head tail': reader('-n -c --lines --bytes', { also: passesLines }),
  'tac nl wc more most zcat bzcat xzcat zless strings hexdump od fold fmt expand unexpand pr comm cmp tsort': reader(),
  'md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum md5 cksum b2sum sum diffstat delta': reader(),
  'nm objdump readelf otool size pdfinfo ffprobe identify zipinfo cloc tokei scc shellcheck glow': reader(),
  'cut paste join column': reader('-d -f -c -b -s'),
  'diff diff3 sdiff colordiff': { valueOptions: '-x -I -U --exclude', operands: ['read-tree'] },
  less: reader('-p', { options: { '-o -O --log-file': 'write' }, ifWord: [/^\+.*[!|]/, V.COMPUTED] }),
  'bat batcat': reader('-l -r --language --line-range', { options: { '--pager': 'script' } }),
  'man info whatis apropos tldr': { verdict: V.READS, options: { '-P --pager': 'script', '-H --html': V.RUNS } },
  'sort shuf': reader('-k -t -S', { options: { ...OUTPUT, '--compress-program': 'script' }, also: passesLines }),
  uniq: { valueOptions: '-f -s -w', operands: ['read', 'write'], also: passesLines },
  iconv: reader('-f -t', { options: OUTPUT }),
  xmllint: reader('--xpath', { options: OUTPUT }),
  'fzf sk': { verdict: V.READS, options: { '--preview': 'script', '--bind': V.COMPUTED } },
  'bc numfmt factor basename dirname': V.READS,
  tr: { verdict: V.READS, outputOrigin: DECODED },
  rev: reader('', { outputOrigin: DECODED }),
  'base64 base32 basenc uudecode': reader('-w', { options: OUTPUT, outputOrigin: DECODED }),
  xxd: { valueOptions: '-l -s -c -g', operands: ['read', 'write'], outputOrigin: DECODED },
  'grep egrep fgrep zgrep ggrep rgrep': {
    valueOptions: `${SEARCH_OPTIONS} -d --directories`,
    options: { '-f --file': 'read' },
    operands: grep,
  },
  'rg ag ack': {
    valueOptions: `${SEARCH_OPTIONS} -g -t -T -j -M -r --glob --iglob --type --type-not --replace --max-depth --sort`,
    options: { '-f --file': 'read', '--pre --hostname-bin --pager': 'script' },
    operands: ripgrep,
  },
  'jq yq gojq': { valueOptions: '--arg --argjson --indent -o', options: { '-f --from-file': 'read' }, operands: query },
  'sed gsed': { valueOptions: '-e -f -l --expression --file', operands: sed },
  'awk gawk mawk nawk': { valueOptions: '-F -v -f -e -i --file --source', operands: awk },
  'tee sponge': {
    operands(call, args) {
      for (const path of args.operands) call.write(path, call.input, args.has('-a --append') ? 'append' : 'replace');
      call.output = call.input;
    },
  },
  envsubst: { verdict: V.verdict(2, 'fills in variables from the environment', 'secrets') },
  'dos2unix unix2dos': { operands: ['edit'] },
  sd: { operands: ['text', 'text', 'edit'] },
  'split csplit': {
    verdict: V.REWRITES,
    valueOptions: '-b -l -n -a',
    options: { '--filter': 'script' },
    operands: ['read', 'write'],
  },
  // Codex's shell has this command built in, and models use it with a here-document.
  apply_patch: {
    verdict: V.REWRITES,
    also(call, { words }) {
      for (const file of readPatch(words[0] ?? call.input)) {
        if (file.access === 'write') call.write(file.path, file.content, 'edit');
        else call.touch(file.access, file.path);
      }
    },
  },
  patch: {
    verdict: V.REWRITES,
    valueOptions: '-p',
    options: { '-i --input': 'read', '-o': 'write', '-d': 'folder' },
    operands: ['edit', 'read'],
  },
  'vi vim nvim nano emacs ed ex code subl sudoedit': {
    verdict: V.verdict(4, 'opens an editor, which can change and run anything', 'writes'),
    valueOptions: '-c --cmd',
    operands: ['edit'],
    also(call, { words }) {
      for (const word of words) if (/^[+:]{0,2}!/.test(word)) call.runScript(word.slice(word.indexOf('!') + 1));
    },
  },
  'pbcopy xclip xsel wl-copy': { verdict: V.verdict(2, 'uses the clipboard', 'outside-project') },
  'pbpaste wl-paste': V.verdict(4, 'reads the clipboard', 'secrets'),
};
