// Entries of one type differ only in a few ids and numbers. To save space, each entry is stored as those values and the
// id of a shared template.
import { canonicalJson, isoTime } from '../base/index.ts';
import type { EntryDetails, LedgerEntry } from './entry.ts';

export interface SplitLeaf {
  /**
   * The leaf with a marker in place of each value. The markers are control characters, which JSON never holds
   * unescaped.
   */
  template: string;
  values: Buffer;
}

const [COUNT, TIME, ID, HASH, JSON_TEXT] = ['\x01', '\x02', '\x03', '\x04', '\x05'];
const MARK = new RegExp(`[${COUNT}-${JSON_TEXT}]`, 'g');
const [ID_BYTES, HASH_BYTES] = [12, 32];
const HEX = /^(?:[0-9a-f]{24}|[0-9a-f]{64})$/;
const HAS_ID_OR_DATE = /[0-9a-f]{8}|\d{4}-\d\d-/;

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;

/** Encodes a count as LEB128, in hex. */
function hexOfCount(count: number): string {
  const low = count % 128;
  return count < 128 ? low.toString(16).padStart(2, '0') : (low + 128).toString(16) + hexOfCount((count - low) / 128);
}

/**
 * Splits an entry into a template and values. Joined again they must be in RFC 8785 form, so the members are written in
 * alphabetical order.
 */
export function splitEntry(entry: Omit<LedgerEntry, 'at' | 'version'>, at: number): SplitLeaf {
  const { caller, details, payload, policy, profile, seq, subject, type } = entry;
  let values = '';
  const mark = (kind: string, hex: string): string => {
    values += hex;
    return kind;
  };
  const markOr = (value: unknown, otherwise: (value: unknown) => string): string => {
    if (isCount(value)) return mark(COUNT, hexOfCount(value));
    if (typeof value !== 'string' || !HEX.test(value)) return otherwise(value);
    return `"${mark(value.length === 2 * ID_BYTES ? ID : HASH, value)}"`;
  };
  const markText = (value: unknown): string => {
    const json = Buffer.from(canonicalJson(value));
    return mark(JSON_TEXT, hexOfCount(json.length) + json.toString('hex'));
  };
  const own = (value: unknown): string => (value === null ? 'null' : markOr(value, markText));
  const wordOrOwn = (value: unknown): string =>
    markOr(value, typeof value === 'number' || HAS_ID_OR_DATE.test(String(value)) ? markText : canonicalJson);

  const template =
    `{"at":${isCount(at) ? `"${mark(TIME, hexOfCount(at))}"` : own(isoTime(at))},` +
    `"caller":{"actor":${canonicalJson(caller.actor)},"metadata":${serializeRecord(caller.metadata, own)},` +
    `"requestId":${own(caller.requestId)},"role":${canonicalJson(caller.role)},` +
    `"sessionId":${own(caller.sessionId)},"surface":${canonicalJson(caller.surface)}},` +
    `"details":${serializeRecord(details, wordOrOwn)},` +
    `"payload":${payload && `{"commitment":${own(payload.commitment)},"id":${own(payload.id)}}`},` +
    `"policy":${canonicalJson(policy)},"profile":${canonicalJson(profile)},"seq":${own(seq)},` +
    `"subject":${own(subject)},"type":${canonicalJson(type)},"version":1}`;
  return { template, values: Buffer.from(values, 'hex') };
}

function serializeRecord(record: EntryDetails, serialize: (value: unknown) => string): string {
  const names = Object.keys(record).filter((name) => record[name] !== undefined);
  return `{${names.sort().map((name) => `${canonicalJson(name)}:${serialize(record[name])}`)}}`;
}

/**
 * Rebuilds an entry's text from its template and values. Returns an empty string if the values do not fit the template.
 */
export function joinLeaf({ template, values }: SplitLeaf): string {
  let at = 0;
  const read = (length: number, encoding: 'hex' | 'utf8'): string => {
    at += length;
    return values.toString(encoding, at - length, at);
  };
  const readCount = (): number => {
    for (let count = 0, scale = 1; ; scale *= 128) {
      const byte = values[at++] ?? 0;
      count += (byte % 128) * scale;
      if (byte < 128) return count;
    }
  };
  const leaf = template.replace(MARK, (mark) => {
    if (mark === COUNT) return String(readCount());
    if (mark === TIME) return new Date(readCount()).toJSON();
    return mark === JSON_TEXT ? read(readCount(), 'utf8') : read(mark === ID ? ID_BYTES : HASH_BYTES, 'hex');
  });
  return at === values.length ? leaf : '';
}
