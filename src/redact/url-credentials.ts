import { escapeRegExp } from '../base/index.ts';
import { type Cue, type CuedDetector, eachMatchAt } from './cues.ts';
import { isDummyValue } from './harmless-values.ts';
import { KIND } from './kinds.ts';
import { percentDecoded } from './literals.ts';
import { anyOf, atLeast, behind, isAt, listOf, matchAt, raw, skip, sticky } from './patterns.ts';
import { looksRandom } from './randomness.ts';
import type { Detection } from './types.ts';

const OUTSIDE_URL = raw`\s"\x60\\`;
const USER = raw`[^${OUTSIDE_URL}':/?#[]{0,128}`;
const PASSWORD_CHARACTER = `[^${OUTSIDE_URL}]`;
const CERTAIN_HOST = raw`(?:localhost|[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}|[\w-]{1,63}:\d{1,5})(?::\d{1,5})?(?:$|[${OUTSIDE_URL}'/?,;)])`;
/**
 * A password may itself contain `@` and `/`, so it ends at the first `@` before a clear host name, or else at the last
 * `@`.
 */
const PASSWORD = anyOf(
  `${PASSWORD_CHARACTER}{1,256}?(?=@${CERTAIN_HOST})`,
  raw`${PASSWORD_CHARACTER}{1,256}(?=@[\w[$%{</(])`,
);
const USER_AND_PASSWORD = sticky(`(${USER}):(${PASSWORD})`);
const ORACLE_LOGIN = sticky(raw`(\w{1,128})/(${PASSWORD})`);
const LONE_USER = sticky(raw`[\w%-]{20,256}(?=:?@|:x-oauth-basic@)`);
const GO_PASSWORD = behind(raw`(?:^|[\s"'\x60=])[\w.-]{1,64}:([^${OUTSIDE_URL}:]{1,128})`);
const PORT_AND_PATH = /^(?:\d{1,5}|\$?\{[\w.]*\}|\$\w+|%[ds]|port|\*)?[/?#,;']|:\/\//;
const SIGNATURE = sticky(atLeast(16, raw`[\w%+/=.~-]`));

const BLOCKCHAIN_NODE = raw`[\w.-]{0,80}?(?:rpc|mainnet|testnet|sepolia|infura|alchemy|quiknode|chainstack|getblock|blastapi|nodereal|moralis|tenderly)[\w.:-]{0,80}(?:/(?!tx/|address/|block/|ipfs/)[\w-]{1,19}){0,3}`;
const KEY_FOLDER = raw`[\w.:-]{1,100}(?:/[\w.-]{1,40}){0,5}?/(?:api[_-]?key|keys?|token|secret|webhook|hooks)`;
/** Providers of blockchain nodes, and some other services, take the key as a segment of the path. */
const TO_PATH_KEY = sticky(raw`${anyOf(BLOCKCHAIN_NODE, KEY_FOLDER)}/(?!0x)(?=[\w-]{20})`);
const PATH_KEY = sticky(raw`[\w-]{20,200}(?:/[\w-]{20,200})?(?![\w-]|\.\w)`);

/** Most URLs end soon after their host, and have no room for a credential. */
const BARE_HOST = sticky(raw`[\w.-]{1,40}(?:/[\w./-]{0,19})?[\s"\x60]`);

const AUTHORITY = raw`:(?://|\\{1,4}/\\{1,4}/)`;
const ORACLE = ':(?:thin|oci):';
const GO_ADDRESS = raw`@(?:tcp|unix)\(`;
const SIGNATURE_PARAMETERS = listOf(
  'sig signature Signature X-Amz-Signature X-Goog-Signature oauth_signature code',
).flatMap((name) => [`?${name}=`, `&${name}=`, `;${name}=`]);
const TRIGGER = sticky(
  anyOf(`(${AUTHORITY})`, `(${ORACLE})`, `(${GO_ADDRESS})`, ...SIGNATURE_PARAMETERS.map(escapeRegExp)),
);

function passwordAt(start: number, password: string | undefined): Detection | undefined {
  if (!password || isDummyValue(password)) return undefined;
  return { kind: KIND.password, start, end: start + password.length, secret: percentDecoded(password) };
}

function readLogin(login: RegExp, text: string, at: number): Detection | undefined {
  const [, user = '', password] = matchAt(login, text, at) ?? [];
  const isPath =
    password !== undefined && PORT_AND_PATH.test(password) && !looksRandom(password.replace(/\?.*/, ''), 12);
  return isPath ? undefined : passwordAt(at + user.length + 1, password);
}

function readRandom(kind: string, shape: RegExp, text: string, start: number): Detection | undefined {
  const value = matchAt(shape, text, start)?.[0];
  return value && looksRandom(value)
    ? { kind, start, end: start + value.length, secret: percentDecoded(value) }
    : undefined;
}

function readPathKey(text: string, at: number): Detection | undefined {
  const start = skip(TO_PATH_KEY, text, at);
  return start === at ? undefined : readRandom(KIND.apiKey, PATH_KEY, text, start);
}

function readAfter(
  text: string,
  { 0: trigger, 1: authority, 2: oracle, 3: go, index }: RegExpExecArray,
): Detection | undefined {
  const at = index + trigger.length;
  if (authority && isAt(BARE_HOST, text, at)) return undefined;
  if (authority)
    return (
      readRandom(KIND.token, LONE_USER, text, at) ?? readLogin(USER_AND_PASSWORD, text, at) ?? readPathKey(text, at)
    );
  if (oracle) return readLogin(ORACLE_LOGIN, text, at);
  if (!go) return readRandom(KIND.signature, SIGNATURE, text, at);
  const password = matchAt(GO_PASSWORD, text, index)?.[1] ?? '';
  return password.startsWith('//') ? undefined : passwordAt(index - password.length, password);
}

/** Finds passwords and tokens before the host of a URL or DSN, keys in its path, and the signatures of signed URLs. */
function findUrlCredentials(text: string, cues: readonly Cue[]): Detection[] {
  const detections: Detection[] = [];
  eachMatchAt(TRIGGER, text, cues, (trigger) => {
    const detection = readAfter(text, trigger);
    if (detection) detections.push(detection);
  });
  return detections;
}

export const urlCredentials: CuedDetector = {
  words: ['://', ':\\', ':thin:', ':oci:', '@tcp(', '@unix(', ...SIGNATURE_PARAMETERS],
  detect: findUrlCredentials,
};
