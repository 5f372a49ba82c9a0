import { Argument, type Command, type Option } from 'commander';
import { define } from './define.ts';

/**
 * The completion script for each shell. It passes the words up to the cursor to Docket, and completes file names if
 * Docket suggests nothing.
 */
const SCRIPTS: Record<string, string> = {
  bash: `_docket() {
  local IFS=$'\\n' offered
  offered=$(docket completion bash --complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}")
  COMPREPLY=($offered)
}
complete -o default -F _docket docket`,
  zsh: `_docket() {
  local -a offered=(\${(f)"$(docket completion zsh --complete -- "\${(@)words[2,CURRENT]}")"})
  if (( $#offered )); then compadd -a offered; else _files; fi
}
compdef _docket docket`,
  fish: `function __docket_complete
  set -l current (commandline -ct)
  set -l offered (docket completion fish --complete -- (commandline -opc | string match -v '')[2..] "$current")
  if set -q offered[1]; string join \\n -- $offered; else; __fish_complete_path "$current"; end
end
complete -c docket -f -a '(__docket_complete)'`,
};

/** Returns the commands, flags or choices that could complete the last word. */
function completionsOf(program: Command, words: readonly string[]): string[] {
  const partial = words.at(-1) ?? '';
  let [command, options] = [program, [...program.options]];
  let awaitingValue: Option | undefined;
  let argumentCount = 0;
  for (const word of words.slice(0, -1)) {
    const inner = command.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
    if (awaitingValue) awaitingValue = undefined;
    else if (word.startsWith('-'))
      awaitingValue = options.find((one) => one.required && [one.long, one.short].includes(word));
    else if (inner) [command, options] = [inner, [...options, ...inner.options]];
    else argumentCount++;
  }
  const flags = ['--help', ...options.flatMap(({ long, hidden }) => (long && !hidden ? long : []))];
  const names = [
    ...command.commands.map((one) => one.name()),
    ...(command.registeredArguments[argumentCount]?.argChoices ?? []),
  ];
  const offered = awaitingValue ? (awaitingValue.argChoices ?? []) : partial.startsWith('-') ? flags : names;
  return offered.filter((word) => word.startsWith(partial));
}

export function addCompletionCommand(program: Command): void {
  define(program, 'completion', 'Print a script that completes commands and flags in your shell', [
    'source <(docket completion bash)     # in ~/.bashrc',
    'source <(docket completion zsh)      # in ~/.zshrc, after compinit',
    'docket completion fish | source      # in config.fish',
  ])
    .addArgument(new Argument('<shell>', 'your shell').choices(Object.keys(SCRIPTS)))
    .argument('[words...]', 'with --complete, the words typed so far')
    .option('--complete', 'print completions for the last word; used by the script')
    .action((shell: string, words: string[], { complete }: { complete?: boolean }) => {
      for (const line of complete ? completionsOf(program, words) : [SCRIPTS[shell]]) process.stdout.write(`${line}\n`);
    });
}
