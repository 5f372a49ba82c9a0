import { memoize, splitIdentifier, splitWords, termsOfWord } from '../../base/index.ts';

const ENTRY_FILE = /^(index|__init__|mod|lib|main|tests?)$/;
const TEST_MARK = /^tests?[_-]|[._-](tests?|specs?)$|(?<=[a-z0-9])(Tests?|Spec)$/g;

/**
 * Returns the name that people know a file by, without its extension or test affix. An entry file such as index.ts
 * takes its folder's name.
 */
export const subjectOf = memoize((path: string): string => {
  const own = path
    .slice(path.lastIndexOf('/') + 1)
    .replace(/(?<=.)\.[^.]*$/, '')
    .replace(TEST_MARK, '');
  if (!ENTRY_FILE.test(own)) return own;
  return (
    path
      .split('/')
      .slice(0, -1)
      .findLast((folder) => !/^(src|lib)$/.test(folder)) ?? own
  );
}, 200_000);

const termsOfPart = memoize(termsOfWord, 100_000);

/** Returns the terms of a name's parts, without the term for the whole name. */
export const partsOfName = memoize((name: string): string[] => {
  // This runs for every test of a project, and `flatMap` is several times slower than a loop.
  const terms: string[] = [];
  for (const word of splitWords(name))
    for (const part of splitIdentifier(word)) for (const term of termsOfPart(part)) terms.push(term);
  return terms;
}, 100_000);
