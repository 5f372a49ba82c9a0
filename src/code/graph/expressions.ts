import type { NameRules } from '../languages/language.ts';
import { isListed } from '../languages/rules.ts';
import type { Tokens } from './tokens.ts';

// These functions read expressions and types from tokens. A position is a token's index, and -1 means none.

const OPERATOR_WORDS = `return await yield case in of new typeof throw else if while for switch match when try as is
  not and or with assert raise`;
const TYPE_PREFIXES = `: -> & * ( ? ! " ' \\ mut const dyn impl struct enum union class readonly typeof some any inout
  typename volatile`;
const EMPTY_TYPES = 'null undefined None nil void';
const NOT_IN_TYPE_ARGUMENTS = '; && || == != = ) }';
const MAX_TYPE_ARGUMENT_TOKENS = 200;

/** How a name is used at one place. */
export interface NameUsage {
  isCall: boolean;
  /** The number of arguments, if the name is followed by parentheses and the language has overloads. */
  argumentCount?: number;
  /** A block follows, which may be one more argument. */
  hasBlock?: boolean;
  /** `::` follows, so the name is a module or a type, even if a function has the same name. */
  isScope?: boolean;
}

export const hasReceiver = (tokens: Tokens, name: number, rules: NameRules): boolean =>
  isListed(rules.accessors, tokens.at(name - 1));

/** Whether a token is a name that can be an operand, as `x` is and `return` is not. */
export const isOperand = (tokens: Tokens, index: number, rules: NameRules): boolean =>
  tokens.isName(index) && (!isListed(OPERATOR_WORDS, tokens.at(index)) || hasReceiver(tokens, index, rules));

/** Finds the other end of the type arguments that start (`step` 1) or end (`step` -1) at `index`. */
function acrossTypeArguments(tokens: Tokens, index: number, step: 1 | -1): number {
  let depth = 0;
  for (let at = index, count = 0; count < MAX_TYPE_ARGUMENT_TOKENS; at += step, count++) {
    const text = tokens.at(at);
    const partner = tokens.partnerOf(at);
    if (text === '<' || text === '>') depth += text === '<' ? step : -step;
    else if (partner >= 0 && (partner - at) * step > 0) at = partner;
    else if (text === '' || partner >= 0 || isListed(NOT_IN_TYPE_ARGUMENTS, text)) break;
    if (depth <= 0) return depth === 0 && at !== index ? at : -1;
  }
  return -1;
}

/** Steps back over the suffixes that do not change an operand's members: `?`, `!` and type arguments. */
export function skipSuffixes(tokens: Tokens, last: number): number {
  let at = last;
  while ((tokens.at(at) === '?' || tokens.at(at) === '!') && tokens.touchesPrevious(at)) at--;
  const opening = tokens.at(at) === '>' ? acrossTypeArguments(tokens, at, -1) : -1;
  if (opening < 0) return at;
  return tokens.at(opening - 1) === '::' ? opening - 2 : opening - 1;
}

/** Finds the first token of the chain of names, calls and subscripts that ends at `last`. */
export function chainStart(tokens: Tokens, last: number, rules: NameRules): number {
  for (let at = skipSuffixes(tokens, last); ; ) {
    const opening = tokens.partnerOf(at);
    const first = opening >= 0 && opening < at ? opening : at;
    const isAttached = hasReceiver(tokens, first, rules);
    if (!isAttached && first === at) return first;
    at = skipSuffixes(tokens, first - (isAttached ? 2 : 1));
    const isClosing = tokens.partnerOf(at) >= 0 && tokens.partnerOf(at) < at;
    if (!isOperand(tokens, at, rules) && !isClosing) return isAttached ? first - 1 : first;
  }
}

/** Splits the tokens inside a pair of brackets at commas. Nested brackets and type arguments are skipped. */
export function itemsIn(tokens: Tokens, opening: number): string[][] {
  const items: string[][] = [[]];
  for (let at = opening + 1; at < tokens.partnerOf(opening); at++) {
    const text = tokens.at(at);
    if (text === ',') items.push([]);
    else items.at(-1)?.push(text);
    const isGeneric = text === '<' && tokens.touchesPrevious(at);
    at = Math.max(at, isGeneric ? acrossTypeArguments(tokens, at, 1) : tokens.partnerOf(at));
  }
  return items.filter((item) => item.length > 0);
}

/** Finds the token after a name and its type arguments. */
export function afterName(tokens: Tokens, name: number): number {
  const next = tokens.at(name + 1) === '::' && tokens.at(name + 2) === '<' ? name + 2 : name + 1;
  const closing = tokens.at(next) === '<' ? acrossTypeArguments(tokens, next, 1) : -1;
  return closing < 0 ? name + 1 : closing + 1;
}

/** Reads from the tokens around a name whether it is called, and with how many arguments. */
export function usageAt(tokens: Tokens, name: number, rules: NameRules): NameUsage {
  let next = afterName(tokens, name);
  if (tokens.at(next) === '?' && tokens.at(next + 1) === '.') next += 2;
  const following = tokens.at(next);
  if (following === '(') {
    const hasBlock = rules.hiddenReceivers && tokens.at(tokens.partnerOf(next) + 1) === '{';
    return { isCall: true, argumentCount: rules.overloads ? itemsIn(tokens, next).length : undefined, hasBlock };
  }
  const isMacro = following === '!' && tokens.partnerOf(next + 1) > next;
  const takesBlock = following === '{' && !!rules.hiddenReceivers && /^[a-z]/.test(tokens.at(name));
  const isScope = following === '::' && rules.reach !== 'package';
  return { isScope, isCall: isMacro || takesBlock || following === '`' || tokens.at(name - 1) === 'new' };
}

/**
 * Finds the token that names the type written in `first..last`, looking through pointers, `null` alternatives and
 * wrappers. Returns `collection` for an array or a map, and `unclear` for a union, a function type or anything else.
 */
export function namedType(
  tokens: Tokens,
  first: number,
  last: number,
  rules: NameRules,
): number | 'collection' | 'unclear' {
  let at = first;
  while (at <= last && isListed(TYPE_PREFIXES, tokens.at(at))) at++;
  if (at <= last && (tokens.at(at) === '[' || (tokens.at(at) === 'map' && tokens.at(at + 1) === '[')))
    return 'collection';
  if (at > last || !tokens.isName(at)) return 'unclear';
  while (at + 2 <= last && tokens.at(at + 1) !== ':' && hasReceiver(tokens, at + 2, rules) && tokens.isName(at + 2))
    at += 2;

  const opensArguments = at < last && isListed('< [', tokens.at(at + 1));
  const argumentsEnd = tokens.at(at + 1) === '[' ? tokens.partnerOf(at + 1) : acrossTypeArguments(tokens, at + 1, 1);
  const rest = opensArguments && argumentsEnd > at + 2 ? argumentsEnd + 1 : at + 1;
  for (let next = rest; next <= last && tokens.at(next) !== ','; next++) {
    const text = tokens.at(next);
    if (text === '[') return 'collection';
    const isAlternative = text === '|' && !isListed(EMPTY_TYPES, tokens.at(next + 1));
    if (isAlternative || isListed('=> -> extends', text) || (text === '&' && next < last)) return 'unclear';
    next = Math.max(next, tokens.partnerOf(next));
  }
  const isWrapped = rest > at + 1 && isListed(rules.wrappers, tokens.at(at));
  return isWrapped ? namedType(tokens, at + 2, rest - 2, rules) : at;
}
