import { syntaxOfLanguage } from './comment-syntax.ts';

// Matches a shebang line, but not `#![`, which opens an attribute in Rust.
const SHEBANG = /#!(?!\[).*\n?/y;
const EDITOR_MODE = /(#|\/\/|--|;+|%|\/\*).*-\*-.*-\*-[ \t]*(\*\/)?[ \t]*(\n|$)/y;
const FRONT_MATTER = /(---|\+\+\+)[ \t]*\n(.*\n)*?\1[ \t]*(\n|$)/y;
const XML_DECLARATION = /<\?xml\s[^>]*\?>([ \t]*\n)?/y;
const DOCTYPE = /\s*<!doctype\s[^>[]*(\[[^\]]*\]\s*)?>([ \t]*\n)?/iy;
const CHARSET = /@charset "[^"\n]*";([ \t]*\n)?/y;
/** Matches an encoding declaration, which counts on either of the first two lines. */
const ENCODING = /(?<!\n[\s\S]*\n)([ \t]*(#.*)?\n)??[ \t]*#.*coding[:=][ \t]*[-\w.]+.*\n?/y;
/** Matches the pragmas that Babel, Flow, Jest and Prettier only look for in the first comment. */
const PRAGMA = String.raw`@(flow|noflow|jsx\w*|ts-nocheck|ts-check|\w+-environment|format|prettier)\b`;
const PRAGMA_LINES = new RegExp(String.raw`(\s*//[ \t]*${PRAGMA}.*\n?)+`, 'y');
const PRAGMA_BLOCK = new RegExp(String.raw`\s*/\*(?=((?!\*/)[^])*?${PRAGMA})[^]*?\*/([ \t]*\n)?`, 'y');

/** For each language, the lines that must or usually do stay above any comment, in order. */
const PREAMBLES: Record<string, RegExp[]> = {
  js: [PRAGMA_BLOCK, PRAGMA_LINES],
  python: [ENCODING],
  ruby: [ENCODING, /(#[ \t]*(frozen_string_literal|warn_indent|shareable_constant_value|typed):.*\n?)+/y],
  php: [/\s*<\?php\b[ \t]*(declare\([^()\n]*\);[ \t]*)?\n?/iy],
  bash: [/#(compdef|autoload)\b.*\n?/y],
  dockerfile: [/([ \t]*#[ \t]*(syntax|escape|check)[ \t]*=.*\n?)+/iy],
  yaml: [/(## template:.*\n)?#(cloud-config|%RAML).*\n?/y],
  swift: [/\/\/[ \t]*swift-tools-version.*\n?/y],
  sql: [/--[ \t]*liquibase formatted sql.*\n?/y],
  latex: [/(%[ \t]*[!&].*\n?)+/y],
  css: [CHARSET],
  scss: [FRONT_MATTER, CHARSET],
  html: [FRONT_MATTER, XML_DECLARATION, DOCTYPE],
  xml: [XML_DECLARATION, DOCTYPE],
  markdown: [FRONT_MATTER],
  mdx: [FRONT_MATTER],
};

/**
 * Returns the first offset at which a comment may go: after a shebang, an encoding line, `<?php`, front matter and the
 * like. That is the start of a line, unless code follows the preamble on the same line, as in `<?php echo 1;`.
 */
export function afterPreamble(language: string, text: string): number {
  const own = PREAMBLES[syntaxOfLanguage(language)?.language ?? ''] ?? [];
  let offset = 0;
  for (const pattern of [SHEBANG, EDITOR_MODE, ...own]) {
    pattern.lastIndex = offset;
    if (pattern.test(text)) offset = pattern.lastIndex;
  }
  return offset;
}
