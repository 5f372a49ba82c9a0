import { type Cue, type CuedDetector, eachMatchAt } from './cues.ts';
import { isDummyValue } from './harmless-values.ts';
import { KIND } from './kinds.ts';
import { anyOf, atLeast, BLANKS, behind, isAt, matchAt, optional, QUOTE, raw, skip, sticky } from './patterns.ts';
import { looksRandom } from './randomness.ts';
import type { Detection } from './types.ts';

const TO_VALUE = raw`${optional(QUOTE)}\]?${BLANKS}(?:=>|[:=,])${BLANKS}\[?${optional(QUOTE)}`;
const AUTHORIZATION = `authorization${TO_VALUE}[a-z][a-z0-9-]{1,20} {1,4}`;
const TRIGGER = sticky(anyOf(AUTHORIZATION, 'bearer {1,4}', 'basic {1,4}', `(cookie${TO_VALUE})`), 'i');
const AFTER_BASIC = behind('basic {1,4}', 'i');
const CREDENTIAL = sticky(raw`${atLeast(6, raw`[\w.~+/|:%-]`)}(?<![.:])={0,2}(?![\w"']\w|[=(])`);
const USER_AND_PASSWORD = /^[\w.@\\+-]*:[^\p{Cc}\ufffd]*$/u;

const isToken = (value: string): boolean =>
  looksRandom(value) || (value.length >= 8 && /\d/.test(value) && /[a-z]/i.test(value) && !isDummyValue(value));

function readCredential(text: string, start: number, isHeader: boolean): Detection | undefined {
  const value = matchAt(CREDENTIAL, text, start)?.[0];
  if (!value) return undefined;
  const isSecret = isAt(AFTER_BASIC, text, start)
    ? (value.length >= 8 && USER_AND_PASSWORD.test(Buffer.from(value, 'base64').toString())) ||
      (isHeader && isToken(value))
    : isToken(value) && (isHeader || looksRandom(value, 10));
  return isSecret ? { kind: KIND.authorization, start, end: start + value.length } : undefined;
}

const COOKIE_NAME = sticky(raw`[\w.$-]{1,80}=`);
const COOKIE_VALUE = sticky(raw`[^\s;,"'\x60\\]*`);
const OPTIONAL_QUOTE = sticky(raw`\\{0,7}"`);
const NEXT_COOKIE = sticky(raw`(?:\\{0,7}")?; ?`);
const SESSION_NAME = /sess|sid|auth|token|jwt|remember|login/i;
const ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)=/i;

function readCookies(text: string, from: number, detections: Detection[]): number {
  let at = from;
  for (let name = matchAt(COOKIE_NAME, text, at)?.[0]; name; name = matchAt(COOKIE_NAME, text, at)?.[0]) {
    const start = skip(OPTIONAL_QUOTE, text, at + name.length);
    const end = skip(COOKIE_VALUE, text, start);
    const value = text.slice(start, end);
    if (!ATTRIBUTE.test(name) && (SESSION_NAME.test(name) ? isToken(value) : looksRandom(value))) {
      detections.push({ kind: KIND.cookie, start, end });
    }
    at = skip(NEXT_COOKIE, text, end);
  }
  return at;
}

/** Finds credentials that follow an authentication scheme, and the cookies of a `Cookie` or `Set-Cookie` header. */
function findHeaderCredentials(text: string, cues: readonly Cue[]): Detection[] {
  const detections: Detection[] = [];
  eachMatchAt(TRIGGER, text, cues, ({ 0: trigger, 1: cookie, index }) => {
    if (cookie) return readCookies(text, index + trigger.length, detections);
    const credential = readCredential(text, index + trigger.length, /^a/i.test(trigger));
    if (credential) detections.push(credential);
    return credential?.end;
  });
  return detections;
}

export const headerCredentials: CuedDetector = {
  words: ['authorization', 'bearer ', 'basic ', 'cookie'],
  ignoresCase: true,
  detect: findHeaderCredentials,
};
