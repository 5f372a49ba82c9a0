import { type Command, InvalidArgumentError } from 'commander';

export const examples = (lines: readonly string[]): string =>
  `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

export function define(
  parent: Command,
  usage: string,
  description: string,
  exampleLines: readonly string[],
  isDefault = false,
): Command {
  return parent.command(usage, { isDefault }).description(description).addHelpText('after', examples(exampleLines));
}

/** A handler takes the command's options, the global ones included, and then its arguments. */
type Handler = (options: never, ...args: never[]) => Promise<void>;

/** An action that loads its handler only when the command runs. */
export function handledBy<Name extends string>(load: () => Promise<Record<NoInfer<Name>, Handler>>, name: Name) {
  return async function (this: Command): Promise<void> {
    const handlers = await load();
    await Reflect.apply(handlers[name], undefined, [this.optsWithGlobals(), ...this.processedArgs]);
  };
}

export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Takes 8000, 8,000, 8_000 and 8k. */
export function wholeNumber(text: string): number {
  const [, digits, thousands] = /^(\d+|\d{1,3}(?:[,_]\d{3})+)(k)?$/i.exec(text) ?? [];
  if (digits === undefined) throw new InvalidArgumentError('It must be a whole number.');
  return Number(digits.replace(/[,_]/g, '')) * (thousands ? 1000 : 1);
}

export function decimal(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError('It must be a number, such as 0.5.');
  return Number(text);
}

export const paged = (command: Command): Command =>
  command
    .option('--limit <n>', 'how many to list (default: 50)', wholeNumber)
    .option('--cursor <cursor>', 'go on from an earlier page');

export const inPeriod = (command: Command): Command =>
  command
    .option('--since <time>', 'from this date or time on (UTC unless it has an offset)')
    .option('--until <time>', 'before this time, or to the end of this date');

export const confirmable = (command: Command): Command =>
  command.option('--dry-run', 'only show what it would do').option('--yes', 'go ahead without asking');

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

export const ALL_PROFILES = [
  '--all-profiles',
  "for every profile, as an auditor; each one's ledger records the read",
] as const;
