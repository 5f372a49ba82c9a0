import { posix } from 'node:path';

/** How a language writes line comments and block comments. */
export interface CommentSyntax {
  /** The language's canonical name, which is the first of its names in FAMILIES. */
  language: string;
  line: string | undefined;
  block: readonly [open: string, close: string] | undefined;
}

const STARS = ['/*', '*/'] as const;

/**
 * The languages for each comment syntax. Each word is one language: its fence names, extensions, interpreters and file
 * names, joined by `|`.
 */
const FAMILIES: [line: CommentSyntax['line'], block: CommentSyntax['block'], languages: string][] = [
  [
    '//',
    STARS,
    `js|javascript|jsx|mjs|cjs|node|ts|typescript|tsx|mts|cts go|golang rust|rs java kotlin|kt|kts scala|sc swift dart
      groovy|gradle|jenkinsfile c|h|cpp|c++|cc|cxx|hh|hpp|hxx|cu|objc|objective-c|mm csharp|cs|c# php proto|protobuf
      solidity|sol scss|less jsonc|json5`,
  ],
  ['//', undefined, 'zig fsharp|fs|fsx'],
  [
    '#',
    undefined,
    `python|py|pyi|pyw|python3 ruby|rb|rake|gemspec|gemfile|rakefile bash|sh|shell|zsh|ksh|fish perl|pl|pm r julia|jl
      elixir|ex|exs yaml|yml toml dockerfile|docker|containerfile makefile|make|mk cmake|cmakelists.txt graphql|gql nix
      powershell|ps1|psm1|pwsh terraform|tf|hcl starlark|bzl|bazel gitignore|dockerignore properties`,
  ],
  ['--', STARS, 'sql|psql|postgresql|mysql|sqlite'],
  ['--', undefined, 'lua haskell|hs elm'],
  [';', undefined, 'ini'],
  [';;', undefined, 'clojure|clj|cljs lisp|el|elisp scheme|scm'],
  ['%', undefined, 'erlang|erl latex|tex matlab'],
  [undefined, STARS, 'css'],
  [undefined, ['<!--', '-->'], 'html|htm|vue|svelte|astro xml|xhtml|svg|xsd|xsl|xslt|plist|csproj markdown|md'],
  [undefined, ['{/*', '*/}'], 'mdx'],
  [undefined, ['(*', '*)'], 'ocaml|ml|mli'],
];

const SYNTAXES = new Map(
  FAMILIES.flatMap(([line, block, languages]) =>
    languages.split(/\s+/).flatMap((language) => {
      const names = language.split('|');
      const syntax: CommentSyntax = { language: names[0] ?? language, line, block };
      return names.map((name) => [name, syntax] as const);
    }),
  ),
);

/** Looks up a comment syntax by a Markdown fence name or a file extension. */
export const syntaxOfLanguage = (language: string): CommentSyntax | undefined =>
  SYNTAXES.get(language.trim().toLowerCase().replace(/^\./, ''));

/** Whether two Markdown fence names or file extensions mean the same language. */
export const isSameLanguage = (one: string, other: string): boolean =>
  (syntaxOfLanguage(one)?.language ?? one.toLowerCase()) === (syntaxOfLanguage(other)?.language ?? other.toLowerCase());

/** Finds a file's comment syntax from its name, its extension or its shebang line. */
export function syntaxOfFile(path: string, text = ''): CommentSyntax | undefined {
  const name = posix.basename(path).toLowerCase();
  const extension = posix.extname(name);
  if (/^(\w+file|cmakelists\.txt|\.\w+ignore)$/.test(name)) return syntaxOfLanguage(name);
  if (extension)
    return syntaxOfLanguage(extension) ?? (name.startsWith('dockerfile.') ? SYNTAXES.get('docker') : undefined);
  return syntaxOfLanguage(/^#!\s*\S*\/(?:env +(?:-\S+ +)*)?([a-z]+)/.exec(text)?.[1] ?? '');
}

/**
 * Formats `text` as a one-line comment, without a line ending. `language` is a Markdown fence name or a file extension.
 * Returns undefined for a language that is unknown or has no comments.
 */
export function commentLine(language: string, text: string): string | undefined {
  const syntax = syntaxOfLanguage(language);
  return syntax && asComment([escapeComment(text, syntax).replace(/\s+/g, ' ').trim()], syntax);
}

/** Formats lines as a comment. They must already have passed through `escapeComment`. */
export function asComment(lines: readonly string[], { line, block }: CommentSyntax, opening?: string): string {
  if (!block || (line && !opening)) return lines.map((text) => `${line} ${text}`.trimEnd()).join('\n');
  const [open, close] = [opening ?? block[0], block[1]];
  if (lines.length === 1) return `${open} ${lines[0]} ${close}`;
  const isStarred = open.startsWith('/*');
  const inner = lines.map((text) => `${isStarred ? ' *' : ' '} ${text}`.trimEnd());
  return [open, ...inner, isStarred ? ` ${close}` : close].join('\n');
}

/** Neutralises anything that would end a comment early, continue it on the next line or make it a directive. */
export function escapeComment(text: string, { language, line, block }: CommentSyntax): string {
  const plain = text.replace(/[^\P{Cc}\n\t]|[\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, ' ').replace(/\\(?=[ \t]*$)/gm, '\\.');
  if (block?.[0] === '<!--') return plain.replace(/-(?=-)/g, '- ');
  if (language === 'ocaml') return plain.replace(/\*(?=\))|\((?=\*)/g, '$& ').replaceAll('"', '”');
  if (language === 'php') return plain.replaceAll('?>', '? >');
  if (['java', 'scala', 'groovy'].includes(language)) return plain.replaceAll('\\u', '\\ u');
  // The colon or equals sign after "coding" is replaced, because "Content-Encoding: gzip" on one of the first two lines
  // would declare the file's encoding.
  if (language === 'python' || language === 'ruby') return plain.replace(/(coding)([:=])(?!\s*utf-?8)/gi, '$1 -');
  return line ? plain : withoutClosingStars(plain);
}

export const withoutClosingStars = (text: string): string => text.replaceAll('*/', '* /');
