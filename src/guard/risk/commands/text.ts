import type { Call } from '../call.ts';
import { DECODED } from '../values.ts';
import { COMPUTED, READS, REWRITES, RUNS, SHOWS_SECRETS, verdict } from '../verdicts.ts';
import type { Arguments } from './arguments.ts';
import type { Rule, Table } from './rule.ts';
import { awk, sed } from './text-programs.ts';

const reader = (valued = '', more: Rule = {}): Rule => ({ valued, operands: ['read'], ...more });

const decodes = (call: Call) => call.intake.push(DECODED);

/** Lines that pass a filter are some of those that went in. */
function passesLines(call: Call, { operands }: Arguments): void {
  if (operands.length === 0) call.output = call.input;
}

function search(call: Call, args: Arguments, isRecursive: boolean): void {
  const paths = args.has('-e --regexp -f --file --files') ? args.operands : args.operands.slice(1);
  const searchesFolder = paths.length === 0 && isRecursive && call.input === '';
  for (const path of searchesFolder ? ['.'] : paths) call.read(path, isRecursive ? 'read-tree' : 'read');
  for (const glob of args.values('--include -g --glob --iglob')) if (!glob.startsWith('!')) call.mention(glob);
}

const SEARCH_OPTIONS = `
  -e -m -A -B -C --regexp --max-count --context --after-context --before-context --include --exclude --exclude-dir
`;

function query(call: Call, args: Arguments): void {
  const operands = args.operands.filter((word) => !/^(e|eval|eval-all)$/.test(word));
  const [filter = '', ...files] = args.has('-f --from-file') ? ['', ...operands] : operands;
  // After --arg NAME the value is left among the operands, and the filter comes later.
  const offset = args.values('--arg --argjson').length;
  for (const file of files.slice(offset)) {
    if (args.has('-i --inplace --in-place')) call.write(file);
    call.read(file);
  }
  if (/\$ENV\b|(^|[\s|(])env\b/.test(filter)) call.note(SHOWS_SECRETS);
}

export const TEXT: Table = {
  cat: {
    also(call, { operands }) {
      call.output = (operands.length > 0 ? operands : ['-']).map((path) => call.read(path)).join('');
    },
    operands: ['text'],
  },
  'head tail': reader('-n -c --lines --bytes', { also: passesLines }),
  'tac nl wc more most zcat bzcat xzcat zless strings hexdump od fold fmt expand unexpand pr comm cmp tsort': reader(),
  'md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum md5 cksum b2sum sum diffstat delta': reader(),
  'nm objdump readelf otool size pdfinfo ffprobe identify zipinfo cloc tokei scc shellcheck glow': reader(),
  'cut paste join column': reader('-d -f -c -b -s'),
  'diff diff3 sdiff colordiff': { valued: '-x -I -U --exclude', operands: ['read-tree'] },
  less: reader('-p', {
    options: { '-o -O --log-file': 'write' },
    also: (call, { operands }) => operands.some((word) => /^\+.*[!|]/.test(word)) && call.note(COMPUTED),
  }),
  'bat batcat': reader('-l -r --language --line-range', { options: { '--pager': 'script' } }),
  'man info whatis apropos tldr': { is: READS, options: { '-P --pager': 'script', '-H --html': RUNS } },
  'sort shuf': reader('-k -t -S', {
    options: { '-o --output': 'write', '--compress-program': 'script' },
    also: passesLines,
  }),
  uniq: { valued: '-f -s -w', operands: ['read', 'write'], also: passesLines },
  iconv: reader('-f -t', { options: { '-o --output': 'write' } }),
  xmllint: reader('--xpath', { options: { '-o --output': 'write' } }),
  'fzf sk': { is: READS, options: { '--preview': 'script', '--bind': COMPUTED } },
  'bc numfmt factor basename dirname': READS,
  tr: { is: READS, also: decodes },
  rev: reader('', { also: decodes }),
  'base64 base32 basenc uudecode': reader('-w', { options: { '-o --output': 'write' }, also: decodes }),
  xxd: { valued: '-l -s -c -g', operands: ['read', 'write'], also: decodes },
  'grep egrep fgrep zgrep ggrep': {
    valued: SEARCH_OPTIONS,
    options: { '-f --file': 'read' },
    operands: ['text'],
    also: (call, args) => search(call, args, args.has('-r -R --recursive')),
  },
  'rg ag ack': {
    valued: `${SEARCH_OPTIONS} -g -t -T -j -M -r --glob --iglob --type --type-not --replace --max-depth --sort`,
    options: { '-f --file': 'read', '--pre --hostname-bin --pager': 'script' },
    operands: ['text'],
    also: (call, args) => search(call, args, true),
  },
  'jq yq gojq': {
    valued: '--arg --argjson --indent -o',
    options: { '-f --from-file': 'read' },
    operands: ['text'],
    also: query,
  },
  'sed gsed': { valued: '-e -f -l --expression --file', operands: ['text'], also: sed },
  'awk gawk mawk nawk': { valued: '-F -v -f -e -i --file --source', operands: ['text'], also: awk },
  'tee sponge': {
    operands: ['text'],
    also(call, args) {
      for (const path of args.operands) call.write(path, call.input, { appends: args.has('-a --append') });
      call.output = call.input;
    },
  },
  envsubst: { is: verdict(2, 'fills in variables from the environment', 'secrets') },
  'dos2unix unix2dos': { operands: ['edit'] },
  sd: { operands: ['text', 'text', 'edit'] },
  'split csplit': {
    is: REWRITES,
    valued: '-b -l -n -a',
    options: { '--filter': 'script' },
    operands: ['read', 'write'],
  },
  patch: {
    is: REWRITES,
    valued: '-p',
    options: { '-i --input': 'read', '-o': 'write', '-d': 'folder' },
    operands: ['edit', 'read'],
  },
  'vi vim nvim nano emacs ed ex code subl sudoedit': {
    is: verdict(4, 'opens an editor, which can change and run anything', 'writes'),
    valued: '-c --cmd',
    operands: ['edit'],
    also(call, { words }) {
      for (const word of words) if (/^[+:]{0,2}!/.test(word)) call.runScript(word.slice(word.indexOf('!') + 1));
    },
  },
  'pbcopy xclip xsel wl-copy': { is: verdict(2, 'uses the clipboard', 'outside-project') },
  'pbpaste wl-paste': verdict(4, 'reads the clipboard', 'secrets'),
};
