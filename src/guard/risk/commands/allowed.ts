import type { Scope } from '../call.ts';
import { isWithin, projectOf } from '../places.ts';
import { isKnown } from '../values.ts';

const wordsOf = (command: string): string[] =>
  (command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));

/** In another folder the same words would run other code, so an allowance holds only in the project. */
export function isAllowed(words: readonly string[], { assessment: { surroundings }, folder }: Scope): boolean {
  const matches = (command: string) => {
    const pattern = wordsOf(command);
    const isOpen = pattern.at(-1) === '*';
    const fixed = isOpen ? pattern.slice(0, -1) : pattern;
    return (
      fixed.length > 0 && fixed.every((word, at) => word === words[at]) && (isOpen || words.length === fixed.length)
    );
  };
  return (
    surroundings.allowedCommands.some(matches) && words.every(isKnown) && isWithin(folder, projectOf(surroundings))
  );
}
