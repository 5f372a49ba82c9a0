import type { CuedDetector } from './cues.ts';
import { KIND } from './kinds.ts';
import { anyOf, atLeast, behind, eachMatch, isAt, LINE_BREAK, matchAt, QUOTE, raw, skip, sticky } from './patterns.ts';
import { BLANKED } from './placeholders.ts';
import { isVaried, readsAsWords } from './randomness.ts';
import type { Detection } from './types.ts';

const LABEL = '[A-Z0-9 ]{0,30}(?:PRIVATE KEY|SECRET KEY|Static key)(?: BLOCK| V1)? ?-{4,5}';
const PUTTY_START = raw`Private-Lines: \d{1,4}`;
const BOUNDARY = new RegExp(anyOf(`BEGIN ${LABEL}`, `END ${LABEL}`, PUTTY_START), 'g');
const CLOSING = sticky(`-{4,5} ?END ${LABEL}`);

const BASE64 = '[A-Za-z0-9+/=]';
const ESCAPED_BASE64 = raw`\\{1,4}(?:/|u00(?:2[BbFf]|3[Dd]))`;
const ESCAPED_SPACE = anyOf(raw`\\[nrt]`, '&#x?[0-9ADad]{1,2};', '%0[AD]');
const HEADER = raw`(?:Proc-Type|DEK-Info|Version|Comment|Charset|Hash): ?[^\r\n\\]{0,100}?(?=[\r\n\\]| ${BASE64}{60})`;
const PIECE = new RegExp(
  anyOf(ESCAPED_SPACE, `(${HEADER})`, `(${anyOf(BASE64, ESCAPED_BASE64)}{1,1024})`, BLANKED),
  'g',
);
const ENDS_LINE = sticky(raw`[ \t]{0,8}(?:$|[\r\n\\"'\x60…]|\.\.\.)`);
const IN_CODE = sticky(raw`\(|[._][A-Za-z]| ?\+?= `);
/** Matches comment markers, operators and line numbers between the lines of a key. */
const DECORATION = /^(?:\+=?|=|\/{1,3}|\d{1,6})$/;
const MIN_LINE_LENGTH = 16;

const unescaped = (run: string): string =>
  run.replace(/\\{1,4}(?:u00(..))?/g, (_, code?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : '',
  );

const isKeyLine = (run: string): boolean => run.length >= MIN_LINE_LENGTH && isVaried(run) && !readsAsWords(run);

/**
 * Checks whether a short run ends a key that has no closing line. It is too short to judge by randomness, so it must
 * end its line and not be a word.
 */
const isLastLine = (body: string, run: string, end: number): boolean =>
  isAt(ENDS_LINE, body, end) && !/^(?:[A-Z]?[a-z]+|[A-Z]+)$/.test(run);

/**
 * Reads the key material in `body`. Without a closing line, the key ends at the first text that is not key material.
 */
function readKey(body: string, isClosed: boolean): Detection | undefined {
  let start: number | undefined;
  let end = 0;
  let secret = '';
  let followsKey = false;
  for (const { 0: piece, 1: header, 2: run, index } of body.matchAll(PIECE)) {
    const pieceEnd = index + piece.length;
    if (piece === BLANKED && !isClosed) break;
    if (header) start ??= index;
    if (!run || DECORATION.test(run)) continue;
    const isKey = isKeyLine(run);
    if (!isKey && isAt(IN_CODE, body, pieceEnd)) continue;
    followsKey = isKey || (followsKey && (isClosed || run.length >= 40 || isLastLine(body, run, pieceEnd)));
    if (followsKey) {
      start ??= index;
      end = pieceEnd;
      secret += unescaped(run);
    } else if (!isClosed) break;
  }
  return start === undefined || secret === '' ? undefined : { kind: KIND.privateKey, start, end, secret };
}

const LINE_GAP = raw`${LINE_BREAK}[ \t]{0,40}`;
const HEADLESS_BODY = behind(
  raw`(?<!\\)((?:${BASE64}{60,76}${LINE_GAP}){1,200}(?:${BASE64}{1,59}${LINE_GAP})?)-{4,5} ?`,
);

function findArmouredKeys(text: string, detections: Detection[]): void {
  let nextDashes = -1;
  const add = (from: number, to: number, isClosed: boolean): number => {
    const key = readKey(text.slice(from, to), isClosed);
    if (key) detections.push({ ...key, start: from + key.start, end: from + key.end });
    return from + (key?.end ?? 0);
  };
  eachMatch(BOUNDARY, text, ({ 0: boundary, index }) => {
    if (boundary.startsWith('END')) {
      const [, lines] = matchAt(HEADLESS_BODY, text, index) ?? [];
      const from = lines ? text.lastIndexOf(lines, index) : index;
      return add(from, index, true);
    }
    const from = index + boundary.length;
    if (nextDashes < from) nextDashes = text.includes('----', from) ? text.indexOf('----', from) : text.length;
    const isClosed = boundary.startsWith('BEGIN') && isAt(CLOSING, text, nextDashes);
    const end = add(from, nextDashes, isClosed);
    return isClosed ? skip(CLOSING, text, nextDashes) : end;
  });
}

/** The base64 form of `-----BEGIN`. Kubernetes and CI settings hold whole PEM files in base64. */
const ENCODED_PEM_START = 'LS0tLS1CRUdJTi';
const ENCODED_PEM = new RegExp(ENCODED_PEM_START + atLeast(60, BASE64), 'g');

function findEncodedKeys(text: string, detections: Detection[]): void {
  eachMatch(ENCODED_PEM, text, ({ 0: encoded, index: start }) => {
    if (!Buffer.from(encoded, 'base64').includes('PRIVATE KEY')) return;
    detections.push({ kind: KIND.privateKey, start, end: start + encoded.length });
  });
}

const WEB_KEY_PART = new RegExp(raw`(\b(?:d|p|q|dp|dq|qi|k)(?:${QUOTE})?: ?${QUOTE})(${atLeast(22, raw`[\w-]`)})`, 'g');

function findWebKeys(text: string, detections: Detection[]): void {
  eachMatch(WEB_KEY_PART, text, ({ 1: name = '', 2: part = '', index }) => {
    const start = index + name.length;
    if (isKeyLine(part)) detections.push({ kind: KIND.privateKey, start, end: start + part.length });
  });
}

function findPrivateKeys(text: string): Detection[] {
  const detections: Detection[] = [];
  findArmouredKeys(text, detections);
  if (text.includes(ENCODED_PEM_START)) findEncodedKeys(text, detections);
  if (text.includes('kty')) findWebKeys(text, detections);
  return detections;
}

export const privateKeys: CuedDetector = {
  words: ['PRIVATE KEY', 'SECRET KEY', 'Static key', 'Private-Lines: ', ENCODED_PEM_START, 'kty'],
  detect: findPrivateKeys,
};
