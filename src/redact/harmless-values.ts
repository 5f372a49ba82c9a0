/** Recognises values that appear where a secret could, but are not secret. */
import { anyOf, raw, setOf } from './patterns.ts';
import { withoutBlanked } from './placeholders.ts';
import { isMadeOfWords, isVaried, looksRandom } from './randomness.ts';
import { wordsOf } from './secret-names.ts';

const REFERENCE = raw`^(?:[$#%]\{|\$\(|\{[{%]|<[%?])`;
const FORMAT_FIELD = raw`^(?:(?:%(?:\(\w+\))?[sdvqr]|\{\d*\}|\$\d{1,2}|\?)[:@ ]?){1,4}$`;
const ENCLOSED = anyOf(
  raw`^<[\w .:/'-]*>?$`,
  raw`^\[[A-Za-z _-]*\]?$`,
  raw`^\{[A-Za-z_ ]*$`,
  raw`^(?:%|@|__)[A-Za-z_.]+(?:%|@|__)$`,
);
const LOOKUP = raw`^(?:(?:env|file|vault|arn|secret|ssm|kms|classpath|ref\+\w+):|(?:ENC|env)[([]|\{cipher\}|\$ANSIBLE_VAULT|\$env:|!(?:vault|secret|Ref|Sub|env)$)`;
const PASSWORD_HASH = raw`^(?:\$(?:\d[a-z]?|y|apr1|argon2\w{1,2}|scrypt|pbkdf2[\w-]{0,10})\$|\{(?:bcrypt|S?SHA\d*|MD5)\}|(?:pbkdf2_)?sha\d{1,3}[:$-]|SCRAM-)`;
const VERSION = raw`^(?:@?[\w/-]{1,80}@|[~^]|[<>=]=?|v|\d:)?\d{1,3}\.\d{1,3}(?:\.\d{1,3}(?:$|-[a-z])|(?:\.\d{1,3})?[-+~](?:\d{1,2}\b|r\d|dfsg|deb|\d{1,2}(?:ubuntu|build)))`;
/** Package managers write the architecture after a package's name and a colon, as in `libsecret-1-0:amd64`. */
const ARCHITECTURE =
  '^(?:amd64|arm64|aarch64|armhf|armel|i[36]86|x86[_-]64|ppc64[el]{0,2}|s390x|riscv64|mips64el|noarch)(?:$|[=<>(/])';
const DOC_ROLE = '^:(?:py|class|obj|data|ref):';
const ARMOUR = raw`^\s*-{4,5} ?BEGIN`;
const ADDRESS = raw`^[a-z][a-z0-9+.:-]{1,30}://`;
const NEVER_SECRET = new RegExp(
  anyOf(REFERENCE, ARCHITECTURE, FORMAT_FIELD, ENCLOSED, LOOKUP, PASSWORD_HASH, VERSION, DOC_ROLE, ARMOUR, ADDRESS),
);

const VARIABLE = /^\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|[A-Z]?[a-z]{2,}(?:[A-Z][a-z]+){1,6})(?:$|[.:/[]|->)/;
const FILLER = /x{4}|\*{3}|•{3}|#{4}|\.{3}|…/i;
const LONG_FILLER = /x{8}|\*{6}|\.{3}$|…/i;
const PATH = /^(?:~?\/|\.\.?\/|[A-Z]:\\)[\w./\\~ -]*$|\.(?:pem|key|crt|json|ya?ml|txt|p12|jks|html?|[jt]sx?|py)$/;

const PLACEHOLDER_WORDS = setOf(`
  your yourpassword yourapikey changeme change replace replaceme insert example placeholder dummy sample fake mock
  redacted masked hidden todo tbd fixme here xxx
`);

const SECRET_WORDS = setOf(
  'password passwords passwd pwd pass pw passphrase passcode secret secrets token key apikey credential credentials auth',
);

/** Words that are literals, type names or switches. */
const ORDINARY_WORDS = setOf(`
  true false null nil none undefined yes no on off empty unset default required optional enabled disabled auto unknown
  string str text bytes byte char int integer number bool boolean any object void never varchar symbol array list dict
  value input data await async new function lambda self this not required bearer basic digest include omit same-origin
  passed fail failed skipped prompt ask stdin env file foo bar baz test n/a username user email name login
`);

export const mentionsSecret = (value: string): boolean => wordsOf(value).some((word) => SECRET_WORDS.has(word));

const FIELD = new RegExp(anyOf(raw`[$#]?\{\{? ?[A-Za-z_][\w.:!/[\]-]{0,80} ?\}\}?`, raw`\\\(\w{1,80}\)`), 'g');
const SHORT_FIELD_IN_WORD = /[A-Za-z\d][$#]?\{\w{1,3}\}[A-Za-z\d]/;
const TEMPLATE_PUNCTUATION = /[@&?'"()\\]|%\w/g;

/**
 * Checks whether a value is a template. Generated passwords contain braces too, so a field counts only if the text
 * around it is ordinary.
 */
function isTemplate(value: string): boolean {
  const around = value.replace(FIELD, ' ');
  if (around === value) return false;
  if (/[$#]\{\w{3}|\{\{ ?\w{3}/.test(value)) return !around.split(/[ /:]/).some((piece) => looksRandom(piece, 12));
  return !SHORT_FIELD_IN_WORD.test(value) && isMadeOfWords(around.replace(TEMPLATE_PUNCTUATION, ' '));
}

/** Checks for references, hashes, filler and example words, which are harmless under any name and in any syntax. */
export function isDummyValue(written: string): boolean {
  const value = withoutBlanked(written).trim();
  if (!isVaried(value, 2) || !/[\p{L}\d]/u.test(value) || NEVER_SECRET.test(value) || LONG_FILLER.test(value))
    return true;
  if (VARIABLE.test(value) || isTemplate(value)) return true;
  if (looksRandom(value)) return false;
  const lowerCase = value.toLowerCase().replace(/[:*]$/, '');
  if (ORDINARY_WORDS.has(lowerCase) || SECRET_WORDS.has(lowerCase) || FILLER.test(value)) return true;
  const words = wordsOf(value);
  return words.some((word) => PLACEHOLDER_WORDS.has(word)) && !/\d\d|\d[!#@$]|[!#@$]\d/.test(value);
}

export const isPath = (value: string): boolean =>
  PATH.test(value) && !(looksRandom(value) && /^\/[^.]*[A-Z]/.test(value));

const WORDS_ONLY = /^[A-Za-z_.:-]+$/;
const INTENSIFIERS = setOf('my super very top');

/**
 * Checks whether a value is the name of a setting, header or variable, as in `PASSWORD = "db.password"` or `apiKey:
 * 'OPENAI_API_KEY'`.
 */
export function isNameOfSecret(value: string): boolean {
  if (/^[A-Z][A-Z0-9]*_[A-Z0-9_]+$/.test(value) && mentionsSecret(value)) return true;
  return (
    WORDS_ONLY.test(value) &&
    mentionsSecret(value) &&
    !looksRandom(value) &&
    !wordsOf(value).some((word) => INTENSIFIERS.has(word))
  );
}

const SENTENCE_WORDS = setOf(`
  the an is are was be must should cannot can not to of for with if or and in at you please enter invalid required
  used when that this it de la le du des del di da der das ist ein
`);

/** Checks whether a phrase is a label or a message rather than a passphrase. */
export function isLabelOrMessage(value: string): boolean {
  const words = value.split(/\s+/);
  if (mentionsSecret(value) && !/\d/.test(value)) return true;
  if (/[.:?]$|^\w+:? [\w-]+=/.test(value) || /^(?:bearer|basic|token|digest) /i.test(value)) return true;
  const grammar = words.filter(
    (word) => SENTENCE_WORDS.has(word.toLowerCase()) || ORDINARY_WORDS.has(word.toLowerCase()),
  );
  const isSentenceCase = /^\p{Lu}[\p{Ll}\s,'’!]*$/u.test(value);
  return isSentenceCase ? grammar.length > 0 || words.length < 4 : grammar.length * 3 > words.length;
}
