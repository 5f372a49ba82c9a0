import { DocketError, formatNumber, tryParseJson } from '../../base/index.ts';

/** A top-level member of a request, or one item of its history. Offsets count bytes. */
export interface RequestPiece {
  field: string;
  isItem: boolean;
  start: number;
  end: number;
}

const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/**
 * Each piece is masked, hashed and stored separately, so their number is limited. No model's context window holds this
 * many messages.
 */
const MAX_PIECES = 50_000;

export const notJson = (): DocketError =>
  new DocketError('invalid_input', 'The body is not a JSON object, so it cannot be scanned');

/**
 * Finds the pieces of a request without parsing them, so that a piece that was seen before costs only a hash. The
 * syntax between the pieces is checked here, and each piece is checked when it is first read. A key that is not a plain
 * word becomes a piece too, so that it gets scanned. `knownLength` returns the length of an item that the caller has
 * already recognised.
 */
export function splitRequest(
  bytes: Buffer,
  history: string | undefined,
  knownLength: (start: number, index: number) => number | undefined,
): RequestPiece[] {
  const pieces: RequestPiece[] = [];
  let [at, items] = [0, 0];
  const next = (): number | undefined => {
    while (bytes[at] === 0x20 || bytes[at] === 0x0a || bytes[at] === 0x0d || bytes[at] === 0x09) at++;
    return bytes[at];
  };
  const take = (byte: number): boolean => next() === byte && ++at > 0;
  const piece = (field: string, isItem: boolean): RequestPiece => {
    if (pieces.length >= MAX_PIECES)
      throw new DocketError(
        'limit_exceeded',
        `The request has more than ${formatNumber(MAX_PIECES)} messages and fields`,
      );
    next();
    const start = at;
    const length = isItem ? knownLength(start, items++) : undefined;
    at = length === undefined ? endOfValue(bytes, at) : start + length;
    return { field, isItem, start, end: at };
  };
  const list = (closing: number, readOne: () => void) => {
    if (take(closing)) return;
    do readOne();
    while (take(COMMA));
    if (!take(closing)) throw notJson();
  };

  if (!take(OPEN_OBJECT)) throw notJson();
  list(CLOSE_OBJECT, () => {
    if (next() !== QUOTE) throw notJson();
    const key = piece('', false);
    const quoted = bytes.toString('utf8', key.start, key.end);
    if (!/^"[a-z_]{1,40}"$/.test(quoted)) pieces.push(key);
    const field = String(tryParseJson(quoted));
    if (!take(COLON)) throw notJson();
    if (field === history && take(OPEN_LIST)) list(CLOSE_LIST, () => pieces.push(piece(field, true)));
    else pieces.push(piece(field, false));
  });
  if (next() !== undefined) throw notJson();
  return pieces;
}

function endOfValue(bytes: Buffer, start: number): number {
  const { length } = bytes;
  let depth = 0;
  for (let at = start; at < length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      if (depth === 0) return at + 1;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      if (--depth <= 0) return depth === 0 ? at + 1 : at;
    } else if (byte === COMMA && depth === 0) return at;
  }
  throw notJson();
}
