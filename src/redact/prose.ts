/** Finds secrets in sentences: "my db password is ...", "the token for staging was ...". */
import { type Literal, literalAt, readQuoted, readWord } from './literals.ts';
import { anyOf, behind, isAt, matchAt, optional, raw, setOf, sticky } from './patterns.ts';
import { looksRandom } from './randomness.ts';
import type { TextRange } from './types.ts';

const OWNER = raw` (?:for|of|to|on|in)(?: [\w.@'-]{1,40}){1,4}?`;
const VERB = anyOf(
  raw`(?: is| was| will be| should be)(?: now| still| just)?(?: set to)?:?`,
  '(?: has been)? (?:set|changed|reset) to',
  ' (?:é|es|est|ist|lautet|è|är|er|jest)(?: ?:)?',
  ' to',
  ' -',
  ':',
);
const LINK = sticky(anyOf(`${optional(OWNER)}${VERB} {1,4}`, '[是为は][:：]? ?'), 'i');
const AFTER_CHANGE = behind(raw`(?:set|chang|updat|rotat)\w{0,4}(?: [\w-]{1,20}){0,3} `, 'i');
const AFTER_USE = behind(raw`\b(?:and|with|use|using)(?: the)? `, 'i');
const POSSESSIVE = behind(raw`\b(?:my|our)(?: [\w-]{1,20}){0,2} `, 'i');
const SENTENCE_PUNCTUATION = /[.,;:?)]{1,8}$|[\u3000-\u9fff，].*/;
const ENDS_SENTENCE = sticky(raw`\.?(?:$|[\r\n"]|\\n)|[.,] `);
const STATE = /(?:ed|ing|able|ible|less|ly|ive|ous)$/;
const STATES = setOf(`
  wrong incorrect correct invalid valid right weak strong short long safe secure insecure blank gone lost stolen fine okay
  good different same simple easy broken public private forgotten above below there ready known shown
`);

/** Checks that a word does not look like an English word, a name or a version, all of which can follow "is" too. */
function looksLikeSecret(word: string): boolean {
  if (/^[{<@(*_:]|\(|^[\w.]+\.[a-z]+$/i.test(word)) return looksRandom(word);
  const isMeasure = /^\d+-?[a-z]{1,10}$|^[A-Z]+-?\d{1,4}$|^(?:base|sha|utf|md)-?\d/.test(word);
  const hasDigit = /\d/.test(word) && word.length >= 6 && !isMeasure;
  return hasDigit || /\w[!#$%&*@^+]\w/.test(word) || looksRandom(word, 12);
}

export function readProseValue(text: string, at: number, name: TextRange): Literal | undefined {
  const link = matchAt(LINK, text, at)?.[0];
  if (link?.endsWith(' to ') && !/ (?:set|changed|reset) /.test(link) && !isAt(AFTER_CHANGE, text, name.start))
    return undefined;
  const start = at + (link?.length ?? 1);
  const quoted = link ? readQuoted(text, start) : undefined;
  if (quoted) return text[start] !== '`' || looksLikeSecret(quoted.text) ? quoted : undefined;

  const word = readWord(text, start)?.text.replace(SENTENCE_PUNCTUATION, '');
  if (!word) return undefined;
  const value = literalAt(start, word);
  if (!link) {
    // A name after a slash is part of a path, as in a list of checksums.
    if (text[name.start - 1] === '/') return undefined;
    const isMarked = isAt(AFTER_USE, text, name.start)
      ? looksLikeSecret(word)
      : /\d/.test(word) && looksRandom(word, 12);
    return isMarked && /^[\w+/=!@#$%^&*-]+$/.test(word) ? value : undefined;
  }
  if (looksLikeSecret(word)) return value;
  const isOwnWord = / is $/.test(link) && isAt(POSSESSIVE, text, name.start) && isAt(ENDS_SENTENCE, text, value.end);
  return isOwnWord && /^\p{L}{6,40}$/u.test(word) && !STATE.test(word) && !STATES.has(word) ? value : undefined;
}
