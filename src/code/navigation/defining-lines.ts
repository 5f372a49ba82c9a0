import { hasDefiningLine } from '../graph/finder.ts';
import { grammarOf } from '../outline/languages.ts';
import type { SourceFile } from '../source-file.ts';

const MAX_HEAD_LENGTH = 200;
/** Matches what may precede a member's name: only modifiers and a type, or a receiver in Go. */
const MEMBER_HEAD = /^(?!\s*(?:import|return|throw|await|if|\*\s))(?:func \([^)]*\))?[\w\s<>[\],?*&@#:.$]*$/;
const USE_HEAD = /(?:\.|\bnew\s+)$/;
const MEMBER_TAIL = /^\s*[?!]?\s*(?:[:=(<;,{]|$)/;

/**
 * Whether a file's text seems to define the name. This avoids parsing files that only use it. A language's
 * `definitionHint` matches only what other files can import, so members need a second test.
 */
export function mayDefine(file: SourceFile, name: string): boolean {
  if (hasDefiningLine(file, name)) return true;
  const { text } = file;
  const typeFollowsName = grammarOf(file.path)?.family === 'go';
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + name.length)) {
    const end = at + name.length;
    if (/\w/.test(text.charAt(at - 1) + text.charAt(end))) continue;
    const before = text.slice(Math.max(0, at - MAX_HEAD_LENGTH), at);
    const head = before.slice(before.lastIndexOf('\n') + 1);
    if (USE_HEAD.test(head) || !MEMBER_HEAD.test(head)) continue;
    const [tail = ''] = text.slice(end, end + MAX_HEAD_LENGTH).split('\n', 1);
    if (MEMBER_TAIL.test(tail) || (typeFollowsName && head.trim() === '')) return true;
  }
  return false;
}
