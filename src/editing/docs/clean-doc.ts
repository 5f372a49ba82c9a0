import { DocketError } from '../../base/index.ts';
import { indexOfDefinition, looksLikeCode } from './code-lines.ts';
import type { Undocumented } from './convention.ts';
import { hazardIn } from './hazards.ts';
import { whyNotADoc } from './junk.ts';
import { markedDocOf } from './marked-docs.ts';

type DocTarget = Pick<Undocumented, 'name' | 'language'>;

// The longest reply that is accepted. The limit is generous, because a reply may repeat a long class around its doc.
const MAX_REPLY_LENGTH = 100_000;
const FENCE = /^\s*(```|~~~)/;
const GREETING = /^(sure( thing)?|certainly|of course|okay|ok|absolutely|great|no problem)([!,.:]+\s*|$)/i;
const ANNOUNCEMENT =
  /^((here|below)(['’]s| is| are| you go)\b[^:\n]{0,200}(:|$)|(the )?(doc ?string|documentation|doc( comment)?|jsdoc|javadoc|comment|answer|summary|description)( (for|of) [^:\n]{1,80})?( is)?:)\s*/im;
const FAREWELL =
  /^\s*(let me know|(i )?hope (this|that)|feel free|would you like|if you (need|have|want|would)|this (docstring|doc comment|jsdoc|javadoc|documentation)\b)/i;

/** Extracts the plain text of the doc from a model's reply. Throws `model_error`, with the reason, if there is none. */
export function cleanDoc(reply: string, target: DocTarget): string {
  if (reply.length > MAX_REPLY_LENGTH) throw noDoc(target, 'it is far too long');
  const text = reply.replace(/\r\n/g, '\n').replace(/^\s*<think>[\s\S]*?(<\/think>|$)/, '');
  const lines = withoutChatter(text).split('\n');
  const marked = markedDocOf(lines, target);
  if (marked && !marked.isClosed) throw noDoc(target, 'it is cut off');
  const doc = tidy(marked ? marked.text : plainDocOf(lines, target));
  const problem = hazardIn(doc, target.language) ?? whyNotADoc(doc);
  if (problem) throw noDoc(target, problem);
  return doc;
}

const noDoc = ({ name }: DocTarget, why: string): DocketError =>
  new DocketError('model_error', `The model's reply is no doc for ${name}: ${why}`);

function withoutChatter(reply: string): string {
  let text = reply.trim();
  for (let round = 0; round < 3; round++) {
    text = text.replace(GREETING, '').replace(/^\*\*([^*\n]{1,80}:)\*\*/, '$1');
    const announcement = ANNOUNCEMENT.exec(text);
    if (announcement?.index === 0) text = text.slice(announcement[0].length);
  }
  return text.replace(/^```([^`\n]+)```$/, '$1');
}

function plainDocOf(lines: readonly string[], target: DocTarget): string {
  const fence = lines.findIndex((line) => FENCE.test(line));
  const closing = lines.findIndex((line, at) => at > fence && FENCE.test(line));
  const fenced = lines.slice(fence + 1, closing < 0 ? undefined : closing);
  // The text before the fence is kept, except a last line that ends in a colon, which only introduces the fence.
  const before = lines
    .slice(0, Math.max(fence, 0))
    .join('\n')
    .trim()
    .replace(/^.*:$(?!\n)/m, '')
    .trim();
  if (fence >= 0 && before && target.language === 'rust' && indexOfDefinition(fenced, target.name) < 0) {
    throw noDoc(target, 'it holds a block of code, which would run as a doc test');
  }
  const own = fence < 0 ? lines : before ? before.split('\n') : fenced;
  const definition = indexOfDefinition(own, target.name);
  const prose = definition > 0 && !looksLikeCode(own[0] ?? '') ? own.slice(0, definition) : own;
  const farewell = prose.findIndex((line) => FAREWELL.test(line));
  return withoutMarks(prose.slice(0, farewell < 0 ? undefined : farewell), target);
}

/** Strips what a model puts around plain text: quotes, leftover closing markers and Python's `#`. */
function withoutMarks(lines: readonly string[], { language }: DocTarget): string {
  const isHashed = language === 'python' && lines.every((line) => /^\s*(# |#?$)/.test(line));
  // A lone heading such as "# Task" is an echo of the prompt, not a comment.
  const isComment = isHashed && (lines[0] ?? '').split(' ').length > 3;
  const marker = isComment ? /^\s*# ?/ : lines.every((line) => /^\s*(\*( |\/?$)|$)/.test(line)) ? /^\s*\*\/? ?/ : /^/;
  return lines
    .map((line) => line.replace(marker, ''))
    .join('\n')
    .trim()
    .replace(/("""|'''|(?<=\s)\*\/)$/, '')
    .replace(/^"([^"]*)"$|^'([^']*)'$|^`([^`]*)`$/, '$1$2$3');
}

/** Removes the lines' common indentation. The first line does not count, because it followed the comment marker. */
function tidy(doc: string): string {
  const [first = '', ...rest] = doc.split('\n').map((line) => line.trimEnd());
  const indents = rest.filter(Boolean).map((line) => line.search(/\S/));
  const shared = first.endsWith(':') ? 0 : indents.reduce((least, indent) => Math.min(least, indent), doc.length);
  return [first, ...rest.map((line) => line.slice(shared))]
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
