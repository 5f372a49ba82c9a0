import type { ShellScope } from '../call.ts';
import { isWithin, projectOf } from '../locations.ts';
import { isKnown } from '../values.ts';

const wordsOf = (command: string): string[] =>
  (command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));

function matches(command: string, words: readonly string[]): boolean {
  const pattern = wordsOf(command);
  const fixed = pattern.at(-1) === '*' ? pattern.slice(0, -1) : pattern;
  const hasFittingLength = fixed !== pattern || words.length === fixed.length;
  return fixed.length > 0 && hasFittingLength && fixed.every((word, at) => word === words[at]);
}

/**
 * Checks whether config allows a command. That applies only inside the project, because in another folder the same
 * command would run other code.
 */
export function isAllowed(words: readonly string[], { analysis: { context }, folder }: ShellScope): boolean {
  const isListed = context.allowedCommands.some((command) => matches(command, words));
  return isListed && words.every(isKnown) && isWithin(folder, projectOf(context));
}
