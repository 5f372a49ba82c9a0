import { type Command, InvalidArgumentError } from 'commander';

export const examples = (lines: readonly string[]): string =>
  `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

/** Adds a command whose help ends with examples. */
export function define(
  parent: Command,
  usage: string,
  description: string,
  exampleLines: readonly string[],
  isDefault = false,
): Command {
  if (isDefault) parent.hook('preSubcommand', rejectUnknownSubcommand);
  return parent.command(usage, { isDefault }).description(description).addHelpText('after', examples(exampleLines));
}

/**
 * Reports a mistyped subcommand with a suggestion. Commander would pass the word to the default subcommand, which
 * would only report too many arguments.
 */
function rejectUnknownSubcommand(parent: Command, chosen: Command): void {
  const [word] = parent.args;
  if (word === undefined || word.startsWith('-') || [chosen.name(), ...chosen.aliases()].includes(word)) return;
  // The cast is needed because Commander's type declarations omit this method.
  (parent as Command & { unknownCommand(): never }).unknownCommand();
}

/** A handler takes the command's options, the global ones included, and then its arguments. */
type Handler = (options: never, ...args: never[]) => Promise<void>;

/** Returns an action that imports its handler only when the command runs. */
export function handledBy<Name extends string>(load: () => Promise<Record<NoInfer<Name>, Handler>>, name: Name) {
  return async function (this: Command): Promise<void> {
    const handlers = await load();
    await Reflect.apply(handlers[name], undefined, [this.optsWithGlobals(), ...this.processedArgs]);
  };
}

export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Parses a whole number written as 8000, 8,000, 8_000 or 8k. */
export function wholeNumber(text: string): number {
  const [, digits, thousands] = /^(\d+|\d{1,3}(?:[,_]\d{3})+)(k)?$/i.exec(text) ?? [];
  if (digits === undefined) throw new InvalidArgumentError('It must be a whole number.');
  return Number(digits.replace(/[,_]/g, '')) * (thousands ? 1000 : 1);
}

export function decimal(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError('It must be a number, such as 0.5.');
  return Number(text);
}

export const paged = (command: Command, defaultLimit = '50'): Command =>
  command
    .option('--limit <n>', `how many to list (default: ${defaultLimit})`, wholeNumber)
    .option('--cursor <cursor>', 'continue from an earlier page');

export const inPeriod = (command: Command): Command =>
  command
    .option('--since <time>', 'from this date or time on (UTC unless it has an offset)')
    .option('--until <time>', 'before this time, or to the end of this date');

export const confirmable = (command: Command): Command =>
  command.option('--dry-run', 'only show what it would do').option('--yes', 'proceed without asking');

/** Returns a function that adds a command under `parent`. Its examples leave out the start of the command line. */
export const subcommandsOf =
  (parent: Command, byDefault?: string) =>
  (usage: string, description: string, ...lines: string[]): Command =>
    define(
      parent,
      usage,
      description,
      lines.map((line) => `docket ${parent.name()} ${line}`),
      usage === byDefault,
    );

export const ALL_PROFILES = ['--all-profiles', 'read every profile as an auditor, which each ledger records'] as const;
