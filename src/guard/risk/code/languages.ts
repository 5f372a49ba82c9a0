import { byName } from '../values.ts';

/** The languages that the rater distinguishes. A language that has a grammar uses the grammar's name. */
export type CodeLanguage =
  'typescript' | 'tsx' | 'python' | 'go' | 'java' | 'rust' | 'ruby' | 'php' | 'shell' | 'other';

const LANGUAGES = byName<CodeLanguage>({
  'typescript ts mts cts javascript js mjs cjs node nodejs deno bun': 'typescript',
  'tsx jsx': 'tsx',
  'python python3 py pyw ipython': 'python',
  'go golang': 'go',
  java: 'java',
  'rust rs': 'rust',
  'ruby rb rake': 'ruby',
  php: 'php',
  'shell sh bash zsh dash ksh console shellscript': 'shell',
  'perl pl lua ps1 bat c cpp cc cs kt swift': 'other',
});

export const languageNamed = (name: string): CodeLanguage => LANGUAGES.get(name.trim().toLowerCase()) ?? 'other';

/** Detects a file's language from its `#!` line, or else from its extension. */
export function languageOfFile(path: string, text: string): CodeLanguage | undefined {
  const interpreter = /^#! ?\S*\/(?:env +(?:-S +)?)?([a-z]+)/.exec(text.slice(0, 200))?.[1];
  if (interpreter) return languageNamed(interpreter);
  return LANGUAGES.get(/\.(\w+)$/.exec(path.slice(-20))?.[1]?.toLowerCase() ?? '');
}
