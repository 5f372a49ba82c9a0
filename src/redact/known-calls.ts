/** Finds secrets in calls of well-known functions that take one at a fixed position, without naming it. */

import { readArgumentList } from './argument-lists.ts';
import type { Cue, CuedDetector } from './cues.ts';
import { KIND } from './kinds.ts';
import { detectionOf } from './literals.ts';
import { behind, isAt, listOf, raw } from './patterns.ts';
import { isSecretValue } from './secret-values.ts';
import type { Detection } from './types.ts';
import { readString } from './value-readers.ts';

interface Signature {
  kind: string;
  /** The index of the secret argument, counted from 0. */
  position: number;
  names: string;
  /** A pattern that must match before a function name that is too common on its own. */
  receiver?: RegExp;
}

const SIGNATURES: readonly Signature[] = [
  { kind: KIND.password, position: 0, names: 'password_hash password_verify hashpw checkpw generate_password_hash' },
  { kind: KIND.password, position: 0, names: 'hash hashSync compare compareSync', receiver: behind(raw`bcrypt\.`) },
  {
    kind: KIND.password,
    position: 1,
    names: `
      login Login simple_bind simple_bind_s oci_connect oci_pconnect BasicAuth DigestAuth basicAuth basic_auth
      HTTPBasicAuth HTTPDigestAuth SetBasicAuth setBasicAuth NetworkCredential PasswordAuthentication UserPassword
      UsernamePasswordCredentials UsernamePasswordAuthenticationToken PlainCredentials signInWithEmailAndPassword`,
  },
  { kind: KIND.password, position: 1, names: 'auth changeUserPassword', receiver: behind(raw`\bdb\.`) },
  { kind: KIND.password, position: 1, names: 'basic', receiver: behind(raw`(?:Credentials|AuthTokens|auth)\.`) },
  { kind: KIND.password, position: 1, names: 'getConnection', receiver: behind(raw`(?:[sS]ource|\bds)\.`) },
  {
    kind: KIND.password,
    position: 2,
    names: `
      getConnection DriverManagerDataSource PDO mysqli mysqli_connect mysql_connect mysql_pconnect odbc_connect
      ldap_bind DirectoryEntry ftp_login imap_open Sequelize PlainAuth`,
  },
  { kind: KIND.password, position: 2, names: 'connect', receiver: behind(raw`DBI->|(?:MySQLdb|pymysql)\.`) },
  { kind: KIND.password, position: 1, names: 'connect', receiver: behind(raw`(?:cx_Oracle|oracledb)\.`) },
  { kind: KIND.password, position: 3, names: 'mysqli_real_connect' },
  {
    kind: KIND.secret,
    position: 0,
    names: 'HMAC256 HMAC384 HMAC512 hmacShaKeyFor SecretKeySpec SymmetricSecurityKey SignedString cookieParser Fernet',
  },
  { kind: KIND.secret, position: 0, names: 'new', receiver: behind(raw`hmac\.`) },
  { kind: KIND.secret, position: 1, names: 'New', receiver: behind(raw`hmac\.`) },
  {
    kind: KIND.secret,
    position: 1,
    names: 'sign verify encode decode',
    receiver: behind(raw`(?:jwt|jsonwebtoken)(?:\.|::)`, 'i'),
  },
  { kind: KIND.secret, position: 1, names: 'createHmac signWith BasicAWSCredentials NewStaticCredentials' },
  { kind: KIND.secret, position: 1, names: 'create', receiver: behind(raw`AwsBasicCredentials\.`) },
  { kind: KIND.secret, position: 2, names: 'hash_hmac ClientSecretCredential' },
  {
    kind: KIND.privateKey,
    position: 0,
    names: `
      Wallet SigningKey HDWalletProvider privateKeyToAccount mnemonicToAccount from_key from_mnemonic fromMnemonic
      fromPhrase fromPrivateKey fromSecretKey fromSecret fromWIF HexToECDSA mnemonicToSeed mnemonicToSeedSync`,
  },
  { kind: KIND.privateKey, position: 0, names: 'create', receiver: behind(raw`Credentials\.`) },
  { kind: KIND.privateKey, position: 0, names: 'add', receiver: behind(raw`wallet\.`) },
  { kind: KIND.privateKey, position: 1, names: 'signTransaction sign_transaction' },
];

const SIGNATURES_BY_NAME = new Map<string, Signature[]>();
for (const signature of SIGNATURES) {
  for (const name of listOf(signature.names))
    SIGNATURES_BY_NAME.set(name, [...(SIGNATURES_BY_NAME.get(name) ?? []), signature]);
}

const ADDRESS = /^0x[\da-f]{40}$/i;
const AT_NAME_START = behind(raw`\b|\\[nt]`);

function findCallSecrets(text: string, cues: readonly Cue[]): Detection[] {
  const detections: Detection[] = [];
  for (const { word, start: nameStart, end } of cues) {
    if (!isAt(AT_NAME_START, text, nameStart)) continue;
    for (const { kind, position, receiver } of SIGNATURES_BY_NAME.get(word.slice(0, -1).trimEnd()) ?? []) {
      if (receiver && !isAt(receiver, text, nameStart)) continue;
      const start = readArgumentList(text, end, position + 1).starts[position];
      const value = start === undefined ? undefined : readString(text, start);
      // A wallet's key must look random, because the same functions also take names and addresses.
      const strength = kind === KIND.privateKey ? 'possible' : 'chosen';
      if (value && isSecretValue(value.text, { kind, strength }) && !ADDRESS.test(value.text))
        detections.push(detectionOf(kind, value));
    }
  }
  return detections;
}

export const callSecrets: CuedDetector = {
  words: [...SIGNATURES_BY_NAME.keys()].flatMap((name) => [`${name}(`, `${name} (`]),
  detect: findCallSecrets,
};
