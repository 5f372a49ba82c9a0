import type { Scope } from '../call.ts';
import { isWithin, projectOf } from '../places.ts';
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
export function isAllowed(words: readonly string[], { assessment: { surroundings }, folder }: Scope): boolean {
  const isListed = surroundings.allowedCommands.some((command) => matches(command, words));
  return isListed && words.every(isKnown) && isWithin(folder, projectOf(surroundings));
}
