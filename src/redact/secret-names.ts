import { KIND } from './kinds.ts';
import { ASCII_HINTS, translated } from './languages.ts';
import { listOf, setOf } from './patterns.ts';

/**
 * What a value must look like to count as a secret under a name.
 *
 * `chosen`: any value, since a person may have picked it. `issued`: a value that has digits or looks random. `likely`:
 * anything but plain words and numbers. `possible`: only a random value.
 */
export type Strength = 'chosen' | 'issued' | 'likely' | 'possible';

/** What a name implies about its value: the kind of secret, and how strong the evidence is. */
export interface NameMeaning {
  kind: string;
  strength: Strength;
}

/** Services that are used with a single key, which settings often store under just the service's name. */
const SERVICES = setOf(`
  airtable algolia anthropic artifactory bugsnag cloudflare cloudinary cloudsmith codecov cohere coveralls datadog deepl
  fastly heroku hubspot intercom mailchimp mailgun mailjet mapbox mattermost mixpanel newrelic okta onesignal openai
  openweather openweathermap opsgenie pagerduty postmark railway rollbar sendgrid shodan snyk sonarqube sourcegraph
  stripe twilio virustotal zendesk
`);

/** Every ASCII name that `meaningOf` recognises contains one of these strings. */
export const NAME_HINTS = [
  ...listOf('pass pw secret token key auth cred salt pepper psk sessid _pat api login mnemonic phrase'),
  ...ASCII_HINTS,
  ...SERVICES,
];

const PASSWORD =
  /(?:pass(?:words?|wort|wd|phrase|code)|pwd)$|^(?:db|ssh|smtp|ftp|mysql|admin|root|user|key|store|require|bind)?(?:pass|pw)$|^(?:psk|masterauth)$/;
const COMPOUND = /^([a-z]{1,30}?)(key|token|secret)$/;

const SECRET_QUALIFIERS = setOf(`
  api access secret private priv signing sign encryption encrypt decryption master license licence auth client app
  application account subscription shared preshared hmac jwt aes crypto cipher admin service consumer deploy write
  refresh bearer bot oauth security personal webhook storage functions role integration ingest registration unseal
  recovery function token
`);
const HARMLESS_QUALIFIERS = setOf(`
  cache public pub publishable idempotency foreign partition sort row object s map hash lookup index routing dedup
  site host gpg pgp page next continuation cancellation sync resume pagination existing pull tls websocket socket
  project translation message by first second single one multi render compiler
`);
/** Words that can follow the secret word without changing the name's meaning, as in `PASSWORD_PROD`. */
const NEUTRAL_ENDINGS = setOf(`
  value val string str text plain plaintext raw base b hex encoded bytes data prod production dev development staging
  stage test live local old new default primary secondary confirm confirmation v
  readonly readwrite ro rw reader writer replica master admin root backup qa uat sandbox db database mysql postgres redis
  smtp ldap equals assign
`);
/** Words that show a name to describe a secret rather than hold one, as in `PASSWORD_FILE`. */
const DESCRIPTIONS = setOf(`
  name names file filename path dir url uri endpoint id ids ref arn type kind length len size count hash hashed digest
  sha md checksum fingerprint thumbprint field label header param parameter prefix suffix pattern regex format version
  alias algorithm policy chars characters alphabet charset env var address class selector
  encoder encoding encryption strategy method scheme mode provider timeout ttl expiry expires expiration lifetime age at
  date time changed updated created template style icon color sid uuid guid etag commit revision signature
`);

export const describesSecret = (text: string): boolean => wordsOf(text).some((word) => DESCRIPTIONS.has(word));

/** Keys that appear next to secrets in a collection, and describe how they are stored or shown. */
const SETTINGS = setOf(`
  description title message text hint placeholder example provider driver encoder backend engine store source target
  table mode region namespace host user username email uid gid expire expires expiry ttl timeout created updated at
  min max rounds cost iterations kid n x y issuer audience
`);
const WORDPRESS_SECRET = /^(?:WORDPRESS_|WP_)?(?:(?:SECURE_)?AUTH|LOGGED_IN|NONCE)_(?:KEY|SALT)$/;

const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;

export const wordsOf = (name: string): string[] => (name.match(WORD) ?? []).map((word) => word.toLowerCase());

/** Checks whether a mapping's key shows that its value describes a secret rather than being one. */
export function isDescription(key: string): boolean {
  const word = wordsOf(key).at(-1) ?? '';
  return DESCRIPTIONS.has(word) || SETTINGS.has(word);
}

/** Finds the qualifier at the end of a compound's first part. For example, `iamapi` in `iamapikey` counts as `api`. */
const qualifierIn = (head: string): string =>
  [...HARMLESS_QUALIFIERS, ...SECRET_QUALIFIERS].find((word) => word.length > 2 && head.endsWith(word)) ?? head;

function meaningOfWord(word: string, qualifier: string, isVariable: boolean): NameMeaning | undefined {
  const isHarmless = HARMLESS_QUALIFIERS.has(qualifier);
  if (PASSWORD.test(word))
    return isHarmless && word === 'pass' ? undefined : { kind: KIND.password, strength: 'chosen' };
  if (isHarmless) return undefined;
  const isQualified = SECRET_QUALIFIERS.has(qualifier);
  switch (word) {
    case 'secret':
      return { kind: KIND.secret, strength: 'chosen' };
    case 'passkey':
      return { kind: KIND.password, strength: 'likely' };
    case 'phrase':
      return /^(?:pass|seed|recovery|secret)$/.test(qualifier)
        ? { kind: KIND.password, strength: 'chosen' }
        : undefined;
    case 'mnemonic':
      return { kind: KIND.privateKey, strength: 'possible' };
    case 'key':
    case 'keys':
      if (qualifier === 'secret') return { kind: KIND.secret, strength: 'chosen' };
      return { kind: qualifier === 'api' ? KIND.apiKey : KIND.secret, strength: isQualified ? 'issued' : 'possible' };
    case 'token':
      return { kind: KIND.token, strength: isQualified || isVariable ? 'issued' : 'possible' };
    case 'auth':
    case 'authorization':
      return { kind: KIND.authorization, strength: 'possible' };
    case 'credential':
    case 'credentials':
    case 'creds':
      return { kind: KIND.secret, strength: 'issued' };
    case 'tokens':
      return { kind: KIND.secret, strength: isQualified ? 'issued' : 'possible' };
    case 'secrets':
    case 'salt':
    case 'pepper':
    case 'pat':
    case 'phpsessid':
      return { kind: KIND.secret, strength: 'possible' };
  }
  const [, head, tail] = COMPOUND.exec(word) ?? [];
  if (!head || !tail) return undefined;
  const innerQualifier = qualifierIn(head);
  return tail !== 'key' || SECRET_QUALIFIERS.has(innerQualifier)
    ? meaningOfWord(tail, innerQualifier, isVariable)
    : undefined;
}

/**
 * Checks for a word that suggests a credential only at the end of a name, as in `sonar.login` or `WEATHER_API`. The
 * value must also look random.
 */
const isCredentialEnding = (word: string, qualifier: string): boolean =>
  word === 'api' || word === 'login' || SERVICES.has(word) || SERVICES.has(qualifier + word);

/** Returns what a name such as `dbPassword`, `x-api-key` or `JWT_SECRET_2` implies about its value, if anything. */
export function meaningOf(name: string): NameMeaning | undefined {
  if (WORDPRESS_SECRET.test(name)) return { kind: KIND.secret, strength: 'issued' };
  const words = wordsOf(translated(name));
  const isVariable = name === name.toUpperCase();
  const endsAsCredential = isCredentialEnding(words.at(-1) ?? '', words.at(-2) ?? '');
  let isLast = true;
  for (let word = words.pop(); word; word = words.pop()) {
    const qualifier = words.at(-1) ?? '';
    const meaning = meaningOfWord(word, qualifier, isVariable);
    // An unknown suffix may say whose secret it is, as in `PASSWORD_BILLING`, or name a setting, as in `PASSWORD_RULES`.
    if (meaning)
      return isLast || meaning.strength === 'possible' ? meaning : { kind: meaning.kind, strength: 'likely' };
    if (DESCRIPTIONS.has(word) && !(word === 'id' && qualifier === 'secret')) break;
    isLast &&= NEUTRAL_ENDINGS.has(word);
  }
  return endsAsCredential ? { kind: KIND.apiKey, strength: 'possible' } : undefined;
}
