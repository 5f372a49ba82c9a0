import { typescript } from './javascript.ts';
import type { Language, Span } from './language.ts';
import { blank } from './rules.ts';

/**
 * Builds the language for Vue or Svelte: TypeScript or JavaScript in `<script>` blocks, and markup that uses its names.
 */
function componentLanguage(name: string, expressionsIn: (markup: string) => Span[]): Language {
  return {
    ...typescript,
    name,
    extensions: name,
    grammar: (text) => (/\blang=["']?[jt]sx\b/.test(text) ? 'tsx' : 'typescript'),
    checksEdits: false,
    // A name in the markup may have no visible declaration, because it can come from the component's options or from a
    // framework's automatic imports.
    names: { ...typescript.names, hiddenReceivers: true },
    syntax: {
      ...typescript.syntax,
      prepare: (text) => keepOnly(text, blocksOf(text).scripts),
      hiddenProse(text) {
        const { scripts, markup } = blocksOf(text);
        const code = [...scripts, ...groupSpans(markup, /<\/?([A-Z][\w.]*)/dg), ...expressionsIn(markup)];
        const strings = groupSpans(keepOnly(markup, code), /('[^'\n]*'|"[^"\n]*")/dg);
        return [...gapsBetween(code, text.length), ...strings];
      },
    },
  };
}

/** Splits a component into the spans of its scripts, and its markup with scripts, styles and comments blanked out. */
function blocksOf(text: string): { scripts: Span[]; markup: string } {
  const scripts: Span[] = [];
  // Quoted attribute values are matched whole, because one such as generics="T extends A<B>" may hold a closing angle
  // bracket.
  const block =
    /<!--[\s\S]*?(?:-->|$)|(<(script|style)(?=[\s>])(?:"[^"]*"|'[^']*'|[^<>"'])*(?<!\/)>)([\s\S]*?)(?:<\/\2\s*>|$)/g;
  const markup = text.replace(block, (all, opening = '', tag = '', content = '', offset = 0) => {
    const startIndex = offset + opening.length;
    if (tag === 'script') scripts.push({ startIndex, endIndex: startIndex + content.length });
    return blank(all);
  });
  return { scripts, markup };
}

/** Returns the span of the first participating group in each match. The pattern needs the flags `d` and `g`. */
const groupSpans = (text: string, pattern: RegExp): Span[] =>
  [...text.matchAll(pattern)].flatMap(({ indices }) => {
    const group = indices?.slice(1).find(Boolean);
    return group ? { startIndex: group[0], endIndex: group[1] } : [];
  });

function gapsBetween(spans: readonly Span[], length: number): Span[] {
  const gaps: Span[] = [];
  let done = 0;
  for (const { startIndex, endIndex } of spans.toSorted((a, b) => a.startIndex - b.startIndex)) {
    if (startIndex > done) gaps.push({ startIndex: done, endIndex: startIndex });
    done = Math.max(done, endIndex);
  }
  return [...gaps, { startIndex: done, endIndex: length }];
}

function keepOnly(text: string, spans: readonly Span[]): string {
  let kept = '';
  for (const { startIndex, endIndex } of gapsBetween(spans, text.length)) {
    kept += text.slice(kept.length, startIndex) + blank(text.slice(startIndex, endIndex));
  }
  return kept;
}

function bracedSpans(markup: string): Span[] {
  const spans: Span[] = [];
  const opened: number[] = [];
  for (const { 0: brace, index } of markup.matchAll(/[{}]/g)) {
    const startIndex = brace === '{' ? void opened.push(index + 1) : opened.pop();
    if (startIndex !== undefined && opened.length === 0) spans.push({ startIndex, endIndex: index });
  }
  return spans;
}

export const vue = componentLanguage('vue', (markup) =>
  groupSpans(markup, /\{\{((?:(?!\{\{)[\s\S])*?)\}\}|\s(?:v-|[:@#])[^\s=<>]*=(?:"([^"]*)"|'([^']*)')/dg),
);

export const svelte = componentLanguage('svelte', (markup) => [
  ...bracedSpans(markup),
  ...groupSpans(markup, /\s(?:use|transition|in|out|animate):([\w$]+)/dg),
]);
