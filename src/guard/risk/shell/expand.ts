import type { ShellScope } from '../call.ts';
import { CREDENTIAL, CREDENTIAL_NAME, derivedFrom, UNKNOWN, UNSET } from '../values.ts';
import { TOO_LARGE } from '../verdicts.ts';
import type { ShellWord, WordPart } from './steps.ts';

/** Rates the script of a command or process substitution, and returns the text that replaces it. */
export type Substitute = (part: Extract<WordPart, { script: string }>) => Promise<string>;

// Unquoted braces, commas and whitespace get private marks, to distinguish them from quoted ones until the word is
// complete.
const [OPEN, COMMA, CLOSE, SPLIT] = ['\uE00A', '\uE00B', '\uE00C', '\uE00D'];
const INNERMOST_BRACES = /\uE00A([^\uE00A\uE00C]*)\uE00C/;
const MAX_BRACE_STEPS = 2000;

const markBraces = (text: string) => text.replaceAll('{', OPEN).replaceAll(',', COMMA).replaceAll('}', CLOSE);
const unmarkBraces = (text: string) => text.replaceAll(OPEN, '{').replaceAll(COMMA, ',').replaceAll(CLOSE, '}');

/** Expands a word into arguments. Wildcards are left as they are. */
export async function expandWord(word: ShellWord, scope: ShellScope, substitute: Substitute): Promise<string[]> {
  let text = '';
  for (const part of word) {
    const value = await valueOfPart(part, scope, substitute);
    if (part.kind === 'text') text += part.quoted ? value : markBraces(value);
    else text += part.kind === 'process' || (part.quoted && !isList(part)) ? value : value.replace(/\s+/g, SPLIT);
  }
  if (text === '') return word.some((part) => part.kind !== 'process' && part.quoted) ? [''] : [];
  return expandBraces(text, scope).flatMap((each) => each.split(SPLIT).filter(Boolean));
}

/** Expands a word into a single value, as in an assignment. */
export async function expandWhole(word: ShellWord, scope: ShellScope, substitute: Substitute): Promise<string> {
  let text = '';
  for (const part of word) text += await valueOfPart(part, scope, substitute);
  return text;
}

type Variable = Extract<WordPart, { kind: 'variable' }>;
const isList = (part: WordPart): boolean => part.kind === 'variable' && part.name.endsWith('@');

async function valueOfPart(part: WordPart, scope: ShellScope, substitute: Substitute): Promise<string> {
  if (part.kind === 'text') return part.text;
  const value = part.kind === 'variable' ? await valueOfVariable(part, scope, substitute) : await substitute(part);
  return scope.analysis.spend(10 + value.length) ? value : UNKNOWN;
}

async function valueOfVariable(part: Variable, scope: ShellScope, substitute: Substitute): Promise<string> {
  const { name, operator, operand } = part;
  const argument = await expandWhole(operand, scope, substitute);
  const known = name === 'PWD' ? scope.folder : scope.variables.get(name.replace(/(?<=.)@$/, ''));
  if (operator.endsWith('+')) return argument;
  if (known === undefined && CREDENTIAL_NAME.test(name)) return CREDENTIAL;
  if (/[-=]$/.test(operator)) return known || argument || UNSET;
  if (operator.endsWith('?')) return known ?? UNKNOWN;
  if (operand.length > 0 || /^[#!?$]|^(USER|RANDOM|UID)$/.test(name)) return derivedFrom([known ?? '', argument]);
  return known ?? UNSET;
}

function expandBraces(text: string, scope: ShellScope): string[] {
  const done = new Set<string>();
  const pending = [text];
  let steps = 0;
  for (let word = pending.pop(); word !== undefined; word = pending.pop()) {
    const match = INNERMOST_BRACES.exec(word);
    const canGoOn = match && ++steps < MAX_BRACE_STEPS && scope.analysis.spend(word.length);
    if (!canGoOn) {
      if (match) scope.analysis.note('The command', TOO_LARGE);
      done.add(unmarkBraces(word));
      continue;
    }
    const [before, after] = [word.slice(0, match.index), word.slice(match.index + match[0].length)];
    for (const choice of choicesOf(match[1] ?? '').reverse()) {
      if (scope.analysis.spend(word.length)) pending.push(before + choice + after);
    }
  }
  return [...done];
}

/** Lists the alternatives of a brace expansion. A range is represented by its two ends. */
function choicesOf(inside: string): string[] {
  if (inside.includes(COMMA)) return inside.split(COMMA);
  return /^(\d+|\w)\.\.(\d+|\w)$/.test(inside) ? inside.split('..') : [`{${inside}}`];
}
