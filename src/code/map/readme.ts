import { depthOf, isInSupportFolder } from './product-files.ts';

const README = /(?:^|\/)readme(?:\.(?:md|mdx|markdown|rst|adoc|txt))?$/i;
const BOILERPLATE =
  /^(?:#+|=+) .*\b(?:licen[cs]e|sponsors?|contribut\w+|code of conduct|contents|authors?|backers|acknowledg\w+|community|communication|stay in touch|build scans|donat\w+|screenshots?|continuous integration)\b/i;
const IMAGE = /!\[[^\]\n]{0,200}\](?:\([^)\n]{0,500}\)|\[[^\]\n]{0,200}\])/g;
const LINK = /\[([^\]\n]{0,200})\](?:\([^)\n]{0,500}\)|\[[^\]\n]{0,200}\])/g;
const TAG_OR_CODE = /(`[^`\n]{1,200}`)|<\/?[a-z][a-z0-9]*(?:\s[^<>]{0,1000})?\/?>/gi;
/** Matches link definitions, horizontal rules, and the images and badges of reStructuredText and AsciiDoc. */
const MARKUP_LINE =
  /^\s*(?:\[[^\]]+\]: .*|\.\. (?:\|.*\| )?(?:image|figure)::.*|\.\. _.*|:[\w-]+:.*|image:.*|(?:\|[\w -]+\|\s*)+|[-*_]{3,}|[|·•\s]+)$/;
/** Matches a fenced code block. Only a bare fence at least as long as the first closes it, so blocks can nest. */
const CODE_BLOCK = /^(([`~])\2{2,})(?!\2)[^`\n]*\n[\s\S]*?^\1\2*[ \t]*$/gm;
const MAX_OPENING_LENGTH = 20_000;

/** Finds the README nearest to the top of the scope. `paths` must be sorted, and the first wins a tie. */
export function findReadme(paths: readonly string[]): string | undefined {
  const all = paths.filter((path) => README.test(path)).sort((a, b) => depthOf(a) - depthOf(b));
  return all.find((path) => !isInSupportFolder(path)) ?? all.find((path) => /^(?:\.github|docs?)\/[^/]+$/.test(path));
}

/** Returns the lines of a README's opening, without badges, HTML, link targets and sections such as the licence. */
export function openingOf(readme: string): string[] {
  const pieces = splitAtCode(readme.slice(0, MAX_OPENING_LENGTH).replaceAll('\r', ''));
  const lines: string[] = [];
  let isSkipping = false;
  for (const [at, piece] of pieces.entries()) {
    const isCode = at % 2 === 1;
    for (const line of (isCode ? piece : plainProse(piece)).split('\n')) {
      if (!isCode && /^(?:#+|=+) /.test(line)) isSkipping = lines.length > 0 && BOILERPLATE.test(line);
      const kept = isCode || !MARKUP_LINE.test(line) ? line.trimEnd() : '';
      if (!isSkipping && kept) lines.push(kept);
    }
  }
  return lines;
}

/** Splits a text into prose, at the even indexes, and fenced code blocks, at the odd ones. */
function splitAtCode(text: string): string[] {
  const pieces: string[] = [];
  let from = 0;
  for (const { 0: block, index } of text.matchAll(CODE_BLOCK)) {
    pieces.push(text.slice(from, index), block);
    from = index + block.length;
  }
  return [...pieces, text.slice(from)];
}

const plainProse = (text: string): string =>
  text
    .replace(/<!--[\s\S]*?-->/g, '')
    .replace(IMAGE, '')
    .replace(LINK, '$1')
    .replace(/^[ \t]+(?=<)/gm, '')
    .replace(TAG_OR_CODE, '$1')
    .replaceAll('&nbsp;', ' ')
    .replace(/^(.+)\n[=-]{3,}$/gm, '## $1');
