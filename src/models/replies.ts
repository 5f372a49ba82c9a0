import type * as z from 'zod';
import { DocketError, tryParseJson, validate } from '../base/index.ts';
import type { Reply } from './send.ts';
import { withoutThoughts } from './thoughts.ts';

export interface CodeBlock {
  language: string;
  code: string;
}

const MAX_ATTEMPTS = 50;

/** Creates the error for a reply that a program cannot use. `what` names the expected result, such as "plan". */
export const unusableReplyError = (what: string, why: string): DocketError =>
  new DocketError('model_error', `The model's ${what} cannot be used: ${why}`, {
    hint: 'Nothing was changed. Try again, or give the role a stronger model.',
  });

/** Returns a reply's text without a leading <think> block. Throws if the reply was truncated. */
export function completeTextOf({ text, truncated }: Pick<Reply, 'text' | 'truncated'>, what: string): string {
  if (truncated) throw unusableReplyError(what, 'it was cut off at maxOutputTokens');
  return withoutThoughts(text)
    .replace(/^\s*\n/, '')
    .trimEnd();
}

/** Returns the longest fenced code block, preferring the wanted languages. A text without one is returned whole. */
export function extractCode(text: string, isWanted: (language: string) => boolean = () => true): CodeBlock {
  const blocks: CodeBlock[] = [];
  let open: { fence: string; indent: number; language: string; lines: string[] } | undefined;
  for (const line of text.split(/\r?\n/)) {
    const [, indent = '', fence, info = ''] = /^( *)(`{3,}|~{3,})\s*([^`]*)$/.exec(line) ?? [];
    if (!open)
      open = fence
        ? { fence, indent: indent.length, language: /^[\w+#-]*/.exec(info)?.[0].toLowerCase() ?? '', lines: [] }
        : undefined;
    else if (fence?.startsWith(open.fence) && info.trim() === '' && indent.length < open.indent + 4) {
      blocks.push({ language: open.language, code: open.lines.join('\n') });
      open = undefined;
    } else open.lines.push(line.slice(Math.min(open.indent, line.search(/[^ ]|$/))));
  }
  if (open) blocks.push({ language: open.language, code: open.lines.join('\n') });
  blocks.sort((a, b) => b.code.length - a.code.length);
  return blocks.find(({ language }) => isWanted(language)) ?? blocks[0] ?? { language: '', code: text };
}

/** Returns the first JSON object in a reply that matches the schema, and ignores any text around it. */
export function extractJson<Schema extends z.ZodType>(
  reply: Pick<Reply, 'text' | 'truncated'>,
  schema: Schema,
  what: string,
): z.output<Schema> {
  const objects = [...objectsIn(completeTextOf(reply, what))];
  if (objects.length === 0) throw unusableReplyError(what, 'it holds no JSON object');
  try {
    return validate(schema, objects.find((value) => schema.safeParse(value).success) ?? objects[0], { what: 'JSON' });
  } catch (error) {
    throw error instanceof DocketError ? unusableReplyError(what, error.message.replace('Invalid JSON: ', '')) : error;
  }
}

function* objectsIn(text: string): Generator<unknown> {
  let start = text.indexOf('{');
  for (let tries = 0; start >= 0 && tries < MAX_ATTEMPTS; tries++) {
    const end = endOfObject(text, start);
    const value = tryParseJson(text.slice(start, end));
    if (value !== undefined) yield value;
    start = text.indexOf('{', value === undefined ? start + 1 : end);
  }
}

function endOfObject(text: string, start: number): number {
  let [depth, isInString] = [0, false];
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (isInString && character === '\\') at++;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && character === '{') depth++;
    else if (!isInString && character === '}' && --depth === 0) return at + 1;
  }
  return text.length;
}
