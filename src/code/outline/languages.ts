import { needsConverting } from '../../convert/index.ts';
import { bash } from '../languages/bash.ts';
import { c, cpp } from '../languages/c.ts';
import { svelte, vue } from '../languages/components.ts';
import { csharp } from '../languages/csharp.ts';
import { dart } from '../languages/dart.ts';
import { elixir } from '../languages/elixir.ts';
import { go } from '../languages/go.ts';
import { hcl } from '../languages/hcl.ts';
import { java } from '../languages/java.ts';
import { javascript, tsx, typescript } from '../languages/javascript.ts';
import { kotlin } from '../languages/kotlin.ts';
import type { Language } from '../languages/language.ts';
import { lua } from '../languages/lua.ts';
import { php } from '../languages/php.ts';
import { python } from '../languages/python.ts';
import { ruby } from '../languages/ruby.ts';
import { wordsOf } from '../languages/rules.ts';
import { rust } from '../languages/rust.ts';
import { scala } from '../languages/scala.ts';
import { swift } from '../languages/swift.ts';
import { UNPARSED } from '../languages/unparsed.ts';
import { zig } from '../languages/zig.ts';

const LANGUAGES = [
  ...[bash, c, cpp, csharp, dart, elixir, go, hcl, java, javascript, kotlin, lua, php, python, ruby, rust, scala],
  ...[svelte, swift, tsx, typescript, vue, zig],
];
const MAX_FENCE_NAME_LENGTH = 10;

const byWord = <Value>(lists: [string, Value][]): Map<string, Value> =>
  new Map(lists.flatMap(([list, value]) => [...wordsOf(list)].map((word) => [word, value])));

const BY_EXTENSION = byWord(LANGUAGES.map((language) => [language.extensions, language]));
const BY_FILE_NAME = byWord(LANGUAGES.map((language) => [language.fileNames ?? '', language]));
const UNPARSED_BY_EXTENSION = byWord(Object.entries(UNPARSED).map(([name, extensions]) => [extensions, name]));

function extensionOf(path: string): string {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') + 1 ? path.slice(dot + 1).toLowerCase() : '';
}

/** Returns the language of a file, or undefined if Docket does not parse it. */
export const grammarOf = (path: string): Language | undefined =>
  BY_EXTENSION.get(extensionOf(path)) ?? BY_FILE_NAME.get(path.slice(path.lastIndexOf('/') + 1));

/** Returns the language name for a Markdown code fence. Defaults to the file's extension. */
export function languageOf(path: string): string {
  const extension = extensionOf(path);
  if (extension === 'md' || extension === 'mdx' || needsConverting(path)) return 'markdown';
  return grammarOf(path)?.name ?? (extension.length > MAX_FENCE_NAME_LENGTH ? '' : extension);
}

/** Returns the name of a file's programming language, if Docket recognises the language but does not parse it. */
export const unparsedLanguageOf = (path: string): string | undefined => UNPARSED_BY_EXTENSION.get(extensionOf(path));
