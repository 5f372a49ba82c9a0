import type { Call } from '../call.ts';
import { SESSION } from '../values.ts';
import { EXPOSES, FETCHES, INSTALLS, READS, RUNS, RUNS_DECODED } from '../verdicts.ts';
import { applyRole } from './apply-rule.ts';
import type { Arguments } from './arguments.ts';
import type { Rule, Table } from './rule.ts';

/** Without a file an interpreter runs its input, or waits for whatever is typed later. */
function runFileOrInput(call: Call, [path = '-', ...rest]: string[], language: string): void {
  if (path === '-' && call.input === '') call.note(RUNS);
  else call.jobs.push({ kind: 'file', path, language });
  for (const word of rest) call.mention(word);
  // Frameworks are driven through a script in the project, whose subcommands are known all the same.
  const script = /(?:^|\/)(manage\.py|artisan|rails|rake)$/.exec(path)?.[1];
  if (script) call.runCommand([script, ...rest]);
}

const shell: Rule = {
  valued: '-o -O',
  options: { '--rcfile --init-file': 'program' },
  operands: ['rest'],
  modes: { '-n': { operands: ['read'], also: undefined } },
  also(call, args) {
    if (/^\+[a-zA-Z]+$/.test(args.operands[0] ?? '')) {
      call.runCommand(['sh', ...args.words.map((word) => word.replace(/^\+(?=[a-zA-Z]+$)/, '-'))]);
      return;
    }
    const [script = '', ...parameters] = args.operands;
    if (args.has('-c --command')) call.runScript(script, parameters);
    else runFileOrInput(call, args.has('-s') ? [] : args.operands, 'shell');
    if (args.has('-i') && !args.has('-c')) call.intake.push(SESSION);
  },
};

function interpreter(language: string, inline: string, more: Rule = {}): Rule {
  const also = (call: Call, args: Arguments) => {
    const texts = args.values(inline);
    if (texts.length === 0) {
      if (args.words.join() !== '-v') runFileOrInput(call, args.operands, language);
      return;
    }
    call.jobs.push({ kind: 'code', text: texts.join('\n'), language, isInline: true });
    for (const word of args.operands) {
      if (args.has('-i') && language !== 'python') applyRole(call, 'edit', word);
      else call.mention(word);
    }
  };
  return { operands: ['rest'], also, ...more, valued: `${inline} ${more.valued ?? ''}` };
}

function runModule(call: Call, { words }: Arguments): void {
  const at = words.findIndex((word) => /^-[a-zA-Z]?m/.test(word));
  const attached = words[at]?.replace(/^-[a-zA-Z]?m/, '');
  const [name = '', ...rest] = attached ? [attached, ...words.slice(at + 1)] : words.slice(at + 1);
  if (/^(http\.server|SimpleHTTPServer)$/.test(name)) call.note({ ...EXPOSES, score: 6 });
  else call.runCommand([name, ...rest]);
  if (!/^(pip|json\.tool|base64)$/.test(name)) call.note(RUNS);
}

const node = interpreter('javascript', '-e -p -pe --eval --print', {
  options: { '-r --require --import --loader': 'program', '--env-file': 'read', '--test --run': RUNS },
  modes: { '-c --check': { operands: ['read'], also: undefined } },
});

export const INTERPRETERS: Table = {
  'sh bash zsh dash ksh ash fish csh tcsh': shell,
  'python py pypy ipython': interpreter('python', '-c', { valued: '-W -X -m', modes: { '-m': { also: runModule } } }),
  'json.tool': { valued: '--indent', operands: ['read', 'write'] },
  'node nodejs tsx ts-node zx': node,
  ruby: interpreter('ruby', '-e', { valued: '-I -r' }),
  php: interpreter('php', '-r', { valued: '-d', modes: { '-l -m -i': READS } }),
  perl: interpreter('perl', '-e -E', { valued: '-I -M' }),
  'lua luajit rscript julia osascript groovy tclsh expect': interpreter('other', '-e -c'),
  'pwsh powershell cmd': {
    is: RUNS,
    operands: ['text'],
    also(call, { words }) {
      if (words.some((word) => /^-e(c|nc\w*)?$/i.test(word))) call.note(RUNS_DECODED);
      const at = words.findIndex((word) => /^[-/]c(ommand)?$/i.test(word));
      call.runScript(at < 0 ? call.input : words.slice(at + 1).join(' '));
    },
  },
  'iex invoke-expression': { is: RUNS, also: (call, { words }) => call.runScript([call.input, ...words].join(' ')) },
  'iwr irm invoke-webrequest invoke-restmethod': FETCHES,
  deno: {
    is: RUNS,
    subcommands: {
      run: { is: RUNS, operands: ['rest'], also: (call, args) => runFileOrInput(call, args.operands, 'javascript') },
      eval: {
        operands: ['text'],
        also: (call, { operands: [text = ''] }) =>
          call.jobs.push({ kind: 'code', text, language: 'ts', isInline: true }),
      },
      'install add': { is: INSTALLS, operands: ['program'] },
    },
  },
};
