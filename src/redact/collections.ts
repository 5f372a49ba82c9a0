/**
 * Finds secrets in lists and mappings that are bound to a secret's name: `API_KEYS = ["a", "b"]`, or the children of
 * `passwords:`.
 */
import { readArgumentList, skipQuote, skipSpace } from './argument-lists.ts';
import { detectionOf, type Literal, literalAt } from './literals.ts';
import { anyOf, BLANKS, LINE_BREAK, matchAt, optional, QUOTE, raw, sticky } from './patterns.ts';
import { isDescription, type NameMeaning, wordsOf } from './secret-names.ts';
import { isLookupKey, isSecretValue, looksLikeCredential } from './secret-values.ts';
import type { Detection, DetectionGroup, TextRange } from './types.ts';
import { readString } from './value-readers.ts';
import { type CollectionMember, type ParsedCollection, readYamlMembers } from './yaml-nodes.ts';

const TYPE = anyOf(raw`\??: ?[&\w[][\w.:&<>[\]|?,;' ]{0,50}?`, raw`\[\w{0,9}\]`, raw` \[\]\w{1,20}`);
const CONSTRUCTOR = anyOf(
  '@?[({]',
  raw`(?:new ?\w{0,20}(?:<[\w, ]{0,40}>)?(?:\[\]|\(\))?|(?:\[\d{0,3}\]|map\[string\])string) ?\{`,
  raw`(?:new Set|set|frozenset|Object\.freeze)\([[{]`,
  raw`(?:array|Arrays\.asList|\w{0,12}(?:List|Set)\.of|\w{0,12}(?:[lL]ist|[sS]et|[aA]rray)Of|List|Seq|Array)\(`,
  raw`(?:&|vec!)?\[`,
);
const OPENING = sticky(
  raw`${optional(QUOTE)}\]?${optional(TYPE)}${BLANKS}(:=|=>|=|:)${BLANKS}(?:${LINE_BREAK}${BLANKS})?${CONSTRUCTOR}`,
);
const KEY = sticky(raw`(?:${QUOTE}([^"'\\\n]{1,200})${QUOTE}|:?([\w.-]{1,200}))${BLANKS}(?:=>|=|:|to(?= ))${BLANKS}`);
/**
 * Matches an unquoted item. A bare word is an identifier in most languages, so it needs a digit or a symbol to count.
 */
const BARE_ITEM = sticky(raw`(?=[\w+/=-]{0,200}[\d!#@%^])\w[\w+/=!#@%^-]{3,200}(?=[\s,)\]}]|\\[nr])`);

/** Reads the members of the collection whose opening bracket ends at `at`. */
export function readBracketedMembers(text: string, at: number, mayBeBare: boolean): ParsedCollection {
  const { starts, end } = readArgumentList(text, at);
  const read = (from: number): Literal | undefined =>
    readString(text, from) ?? (mayBeBare ? readBareItem(text, from) : undefined);
  const members: CollectionMember[] = [];
  for (const start of starts) {
    const [lead = '', quotedKey, plainKey] = matchAt(KEY, text, start) ?? [];
    // Shells separate items with spaces only.
    for (let value = read(start + lead.length); value; value = read(skipSpace(text, skipQuote(text, value.end))))
      members.push({ key: quotedKey ?? plainKey, value, isNested: false });
  }
  return { members, end: Math.max(end, members.at(-1)?.value.end ?? 0) };
}

function readBareItem(text: string, at: number): Literal | undefined {
  const word = matchAt(BARE_ITEM, text, at)?.[0];
  return word === undefined ? undefined : literalAt(at, word);
}

const PLURAL = /^[a-z]*(?:passwords|secrets|keys|tokens)$/;
/** Matches a label in a user interface, since translation files have a `passwords` section too. */
const LABEL = /^[\p{Lu}\p{Lo}][\p{Ll}\p{Lo}]*(?:$|\s)/u;
const OWN_VALUE = /^(?:value|default)$/i;

/**
 * Checks whether a member of a collection is a secret. Under a singular name such as `password`, most keys are settings
 * and do not count. Under `secrets`, a value must look like a credential, because such lists often hold only the names
 * of secrets.
 */
function isSecretMember({ key, value, isNested }: CollectionMember, lastWord: string, meaning: NameMeaning): boolean {
  const isPassword = lastWord === 'passwords' && !isNested;
  const isOwn = key === undefined || OWN_VALUE.test(key) || (isPassword && key === 'user');
  if (!isOwn && (!PLURAL.test(lastWord) || isDescription(key))) return false;
  if (isPassword && !LABEL.test(value.text)) return isSecretValue(value.text, meaning);
  const strength = lastWord === 'secrets' && !isNested ? 'chosen' : meaning.strength;
  return looksLikeCredential(value.text) && isSecretValue(value.text, { ...meaning, strength });
}

function secretsAmong(members: readonly CollectionMember[], name: string, meaning: NameMeaning): Detection[] {
  const lastWord = wordsOf(name).at(-1) ?? '';
  return members
    .filter((member) => isSecretMember(member, lastWord, meaning) && !isLookupKey(name, member.value.text))
    .map(({ value }) => detectionOf(meaning.kind, value));
}

export function readBracketedSecrets(text: string, name: TextRange, meaning: NameMeaning): DetectionGroup | undefined {
  const [opening, operator] = matchAt(OPENING, text, name.end) ?? [];
  if (!opening) return undefined;
  const isShellArray = opening === '=(' && !/[a-z]/.test(text.slice(name.start, name.end));
  const { members, end } = readBracketedMembers(text, name.end + opening.length, operator === ':' || isShellArray);
  return { detections: secretsAmong(members, text.slice(name.start, name.end), meaning), end };
}

export function readSecretsBelow(text: string, name: TextRange, meaning: NameMeaning): DetectionGroup | undefined {
  const { members, end } = readYamlMembers(text, name);
  if (end === name.end) return undefined;
  return { detections: secretsAmong(members, text.slice(name.start, name.end), meaning), end };
}
