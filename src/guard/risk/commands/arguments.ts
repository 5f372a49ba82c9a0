import { listOf } from '../values.ts';

/** The fields of a `CommandRule` that decide how a command's words are split into options and operands. */
interface CommandSyntax {
  valueOptions?: string;
  sharedOptions?: string;
  options?: Record<string, unknown>;
  modes?: object;
  operands?: unknown;
  rest?: unknown;
  subcommands?: object;
}

/** A command's words, split as getopt would split them. */
export class Arguments {
  readonly words: string[];
  readonly operands: string[] = [];
  readonly options: { name: string; value?: string }[] = [];

  constructor(words: string[], rule: CommandSyntax) {
    this.words = words;
    const described = Object.entries(rule.options ?? {});
    const withRole = described.filter(([, meaning]) => typeof meaning === 'string').map(([names]) => names);
    const valueOptions = listOf([rule.valueOptions, rule.sharedOptions, ...withRole].join(' '));
    const declared = [...valueOptions, ...listOf(Object.keys({ ...rule.options, ...rule.modes }).join(' '))];
    const roles = Array.isArray(rule.operands) ? rule.operands : [];
    const restAt = rule.subcommands || rule.rest ? 0 : roles.findIndex((role) => role === 'command' || role === 'line');

    let hasOptions = true;
    for (let at = 0; at < words.length; at++) {
      const word = words[at] ?? '';
      const [name = '', attached] = word.split(/=(.*)/s);
      if (!hasOptions || !/^-./.test(word)) {
        if (this.operands.length === restAt) hasOptions = false;
        this.operands.push(word);
      } else if (word === '--') hasOptions = false;
      else if (word.startsWith('--') || (name.length > 2 && declared.includes(name))) {
        this.options.push({ name, value: attached ?? (valueOptions.includes(name) ? words[++at] : undefined) });
      } else {
        for (let index = 1; index < Math.min(word.length, 100) && word[index] !== '.'; index++) {
          const letter = `-${word[index]}`;
          const value = valueOptions.includes(letter)
            ? word.slice(index + 1).replace(/^=/, '') || words[++at]
            : undefined;
          this.options.push({ name: letter, value });
          if (valueOptions.includes(letter)) break;
        }
      }
    }
  }

  /** Finds the options with these names. Long options may be abbreviated, as most programs allow. */
  #given(names: string): Arguments['options'] {
    const wanted = listOf(names);
    const isCutFrom = (name: string, full: string) =>
      /^--../.test(name) && full.startsWith(name) && full[name.length] !== '-';
    return this.options.filter(({ name }) => wanted.some((full) => full === name || isCutFrom(name, full)));
  }

  has(names: string): boolean {
    return this.#given(names).some(({ value }) => value !== 'false' && value !== 'none');
  }

  values(names: string): string[] {
    return this.#given(names).flatMap(({ value }) => value ?? []);
  }
}
