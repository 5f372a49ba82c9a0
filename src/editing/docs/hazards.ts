/**
 * Matches control, invisible and damaged characters. Joiners are allowed, since several scripts and emoji need them.
 */
const INVISIBLE =
  /[^\P{Cc}\n\t]|[\p{Bidi_Control}\p{Surrogate}\p{Zl}\p{Zp}\u200b\u2060\ufeff\ufffd\u{e0000}-\u{e007f}]/u;

/** Comments that tools act on. Most match anywhere in a line, because wrapping may move a word to the start of one. */
const DIRECTIVES = [
  /@(ts-[a-z-]+|internal|deprecated|jsx\w*|flow|noflow|\w+-environment|generated|license|preserve|hidden|ignore)\b/i,
  /@(format|prettier|noformat|noprettier|refresh|vite-ignore|ngInject|hide)\b/,
  /\b(eslint-(disable|enable|env)|(biome|prettier|dprint|deno-lint|deno-fmt)-ignore|oxlint-disable|tslint:)/,
  /\b(istanbul|[cv]8)\s+ignore\b|[#@]__[A-Z_]+__|\bsource(Mapping)?URL=|<reference\s|\$Flow[A-Z]\w*/,
  /\/\/\s?go:|\bgo:(build|generate|embed|linkname|no[a-z]+)\b|\bnolint\b|#nosec\b|\bNOSONAR\b|\bDO\s+NOT\s+EDIT\b/,
  /\bnoqa\b|\b(type|pyright):\s*ignore\b|\bpylint:|\bpragma:\s*no\b|\bfmt:\s*(off|on|skip)\b|(?<!\S)>>>(?!\S)/,
];

const JAVASCRIPT_TYPE_TAGS =
  /@(type|typedef|callback|template|satisfies|overload|import|this|enum|extends|augments|implements|constructor|class|private|protected|readonly|override)\b/;

const DIRECTIVES_OF_LANGUAGE: Record<string, RegExp> = {
  // In a JavaScript file, the type checker obeys these tags.
  js: JAVASCRIPT_TYPE_TAGS,
  go: /(?<!\S)(\+(build|k8s:|kubebuilder:|genclient)|Deprecated:)/,
  python: />>>|\bcoding[:=]/,
  rust: /```|~~~/,
};

/** Returns why a text must not be written into source code as a doc, or undefined if it is safe. */
export function hazardIn(doc: string, language: string): string | undefined {
  if (INVISIBLE.test(doc)) return 'it holds control, invisible or damaged characters';
  if (/\[REDACTED:/i.test(doc)) return 'it holds a redaction placeholder';
  for (const pattern of [...DIRECTIVES, DIRECTIVES_OF_LANGUAGE[language]]) {
    const found = pattern?.exec(doc)?.[0];
    if (found) return `it holds ${found.slice(0, 30)}, which tools would act on`;
  }
  return undefined;
}
