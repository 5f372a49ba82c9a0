import { DocketError } from '../../base/index.ts';
import type { BlockEdit } from '../edits.ts';

/** Applies an edit to a block's text. A selector is exact text that must occur exactly once. */
export function editedText(text: string, edit: BlockEdit): string {
  const content = edit.op === 'delete' ? '' : edit.content;
  if (edit.selector === undefined)
    return edit.op === 'insert' && text !== '' ? `${text.replace(/\n$/, '')}\n${content}` : content;

  const start = onlyPlaceOf(edit.selector, text, edit.block);
  const end = start + edit.selector.length;
  const [before, after] = [text.slice(0, start), text.slice(end)];
  if (edit.op === 'insert') {
    const lineEnd = `${text}\n`.indexOf('\n', end - 1);
    return `${text.slice(0, lineEnd)}\n${content}${text.slice(lineEnd)}`;
  }
  const wasWholeLines = content === '' && /(^|\n)$/.test(before) && /^(\n|$)/.test(after);
  if (wasWholeLines) return after === '' ? before.slice(0, -1) : before + after.slice(1);
  return before + content + after;
}

function onlyPlaceOf(selector: string, text: string, block: string): number {
  const places: number[] = [];
  for (let at = text.indexOf(selector); at >= 0; at = text.indexOf(selector, at + 1)) places.push(at);
  const [place] = places;
  if (place !== undefined && places.length === 1) return place;
  throw new DocketError(
    'invalid_input',
    `The selector matches ${places.length} places in the block ${block}, and must match 1`,
    {
      hint: place === undefined ? 'Read the block again, and quote it exactly.' : 'Quote more of the text around it.',
      details: { block, matches: places.length },
    },
  );
}
