import { posix } from 'node:path';
import { SESSION } from '../values.ts';
import { judgeNames, verbsAmong } from '../verbs.ts';
import * as V from '../verdicts.ts';
import { applyRole } from './apply-rule.ts';
import {
  type Arguments,
  type CommandHandler,
  type CommandRule,
  type CommandTable,
  group,
  type RatedCall,
} from './rule.ts';

/** Rates what an interpreter runs: a file or, without one, its standard input or whatever is typed later. */
function runFileOrInput(call: RatedCall, [path = '-', ...rest]: string[], language: string): void {
  if (path === '-' && call.input === '') call.note(V.RUNS);
  else call.executions.push({ kind: 'file', path, language });
  for (const word of rest) call.readIfForbidden(word);
  // Some frameworks are run through a script in the project, and its subcommands have rules of their own.
  const script = /(?:^|\/)(manage\.py|artisan|rails|rake)$/.exec(path)?.[1];
  if (script) call.runCommand([script, ...rest]);
  else call.noteAll(judgeNames([posix.basename(path), ...verbsAmong(rest)]));
}

const shell: CommandRule = {
  valueOptions: '-o -O',
  options: { '--rcfile --init-file': 'program' },
  modes: { '-n': { operands: ['read'] } },
  rest(call, args) {
    const withDashes = args.words.map((word) => word.replace(/^\+(?=[a-zA-Z]+$)/, '-'));
    if (/^\+[a-zA-Z]+$/.test(args.operands[0] ?? '')) return call.runCommand(['sh', ...withDashes]);
    const [script = '', ...parameters] = args.operands;
    if (args.has('-c --command')) call.runScript(script, parameters);
    else runFileOrInput(call, args.has('-s') ? [] : args.operands, 'shell');
    if (args.has('-i') && !args.has('-c')) call.inputs.push(SESSION);
  },
};

function interpreter(language: string, inline: string, more: CommandRule = {}): CommandRule {
  const rest: CommandHandler = (call, args) => {
    const texts = args.values(inline);
    if (texts.length === 0) return args.words.join() !== '-v' && runFileOrInput(call, args.operands, language);
    call.runInline(texts.join('\n'), language);
    for (const word of args.operands) {
      if (args.has('-i') && language !== 'python') applyRole(call, 'edit', word);
      else call.readIfForbidden(word);
    }
  };
  return { rest, ...more, valueOptions: `${inline} ${more.valueOptions ?? ''}` };
}

function runModule(call: RatedCall, { words }: Arguments): void {
  const at = words.findIndex((word) => /^-[a-zA-Z]?m/.test(word));
  const attached = words[at]?.replace(/^-[a-zA-Z]?m/, '');
  const [name = '', ...rest] = attached ? [attached, ...words.slice(at + 1)] : words.slice(at + 1);
  if (/^(http\.server|SimpleHTTPServer)$/.test(name)) call.note({ ...V.EXPOSES, score: 6 });
  else call.runCommand([name, ...rest]);
  if (!/^(pip|json\.tool|base64)$/.test(name)) call.note(V.RUNS);
}

const node = interpreter('javascript', '-e -p -pe --eval --print', {
  options: { '-r --require --import --loader': 'program', '--env-file': 'read', '--test --run': V.RUNS },
  modes: { '-c --check': { operands: ['read'] } },
});

export const INTERPRETERS: CommandTable = {
  'sh bash zsh dash ksh ash fish csh tcsh': shell,
  'python py pypy ipython': interpreter('python', '-c', {
    valueOptions: '-W -X -m',
    modes: { '-m': { rest: runModule } },
  }),
  'json.tool': { valueOptions: '--indent', operands: ['read', 'write'] },
  'node nodejs tsx ts-node zx': node,
  ruby: interpreter('ruby', '-e', { valueOptions: '-I -r', ifWord: [/^(-r)?\.\.?\//, V.RUNS] }),
  php: interpreter('php', '-r', { valueOptions: '-d', modes: { '-l -m -i': V.READS } }),
  perl: interpreter('perl', '-e -E', { valueOptions: '-I -M' }),
  'lua luajit rscript julia osascript groovy tclsh expect': interpreter('other', '-e -c'),
  'pwsh powershell cmd': {
    verdict: V.RUNS,
    ifWord: [/^-e(c|nc\w*)?$/i, V.RUNS_DECODED],
    operands(call, { words }) {
      const at = words.findIndex((word) => /^[-/]c(ommand)?$/i.test(word));
      call.runScript(at < 0 ? call.input : words.slice(at + 1).join(' '));
    },
  },
  'iex invoke-expression': {
    verdict: V.RUNS,
    also: (call, { words }) => call.runScript([call.input, ...words].join(' ')),
  },
  'iwr irm invoke-webrequest invoke-restmethod': V.FETCHES,
  deno: group(V.RUNS, {
    run: { verdict: V.RUNS, rest: (call, args) => runFileOrInput(call, args.operands, 'javascript') },
    eval: { operands: (call, { operands: [text = ''] }) => call.runInline(text, 'ts') },
    task: { verdict: V.RUNS, withoutOperands: V.READS, operands: ['task'] },
    'install add': { verdict: V.INSTALLS, operands: ['program'] },
  }),
};
