// The head of a ledger holds a digest of the profile's rows in each table. A digest is the sum of the rows' keyed hashes,
// so a write updates it from the rows that it touches alone. The head is encrypted, which keeps the sums secret: that
// is what makes a sum safe against someone who picks rows so that their hashes cancel (Clarke et al., 2003).
import { derivedKey, hmacHex } from '../base/index.ts';
import { SEALED_TABLES, type SealedTable } from './tables.ts';

/**
 * Lists the columns that a table's digest covers. A payload's body is left out, since its encryption already binds it
 * to its row.
 */
export const sealedColumns = (table: SealedTable): string =>
  table === 'payloads' ? 'profile, id, seq, commitment, address, salt, erased_seq' : '*';

interface Sums {
  plain: bigint;
  /**
   * The sum of each row's hash times its `seq`. If only one entry's rows differ, this sum is off by `seq` times the
   * error of the plain sum, which identifies the entry.
   */
  bySeq: bigint;
}

const SUM_BYTES = 16;
const PACKED_BYTES = 1 + 2 * SUM_BYTES;
const NO_ROWS: Sums = { plain: 0n, bySeq: 0n };

const wrap = (sum: bigint): bigint => BigInt.asUintN(8 * SUM_BYTES, sum);
const readSum = (bytes: Buffer, at: number): bigint =>
  (bytes.readBigUInt64BE(at) << 64n) | bytes.readBigUInt64BE(at + 8);
const writeSum = (bytes: Buffer, sum: bigint, at: number): number =>
  bytes.writeBigUInt64BE(BigInt.asUintN(64, sum), bytes.writeBigUInt64BE(sum >> 64n, at));

export class RowDigests {
  readonly #key: Buffer;
  readonly #sums = new Map<SealedTable | undefined, Sums>();
  #isChanged = false;

  constructor(integrityKey: Buffer, packed: Buffer = Buffer.alloc(0)) {
    this.#key = derivedKey(integrityKey, 'rows');
    for (let at = 0; at < packed.length; at += PACKED_BYTES) {
      const sums = { plain: readSum(packed, at + 1), bySeq: readSum(packed, at + 1 + SUM_BYTES) };
      this.#sums.set(SEALED_TABLES[packed.readUInt8(at)], sums);
    }
  }

  get isChanged(): boolean {
    return this.#isChanged;
  }

  add(table: SealedTable, rows: readonly object[]): void {
    this.#change(table, rows, 1n);
  }

  remove(table: SealedTable, rows: readonly object[]): void {
    this.#change(table, rows, -1n);
  }

  clear(table: SealedTable): void {
    this.#isChanged = this.#sums.delete(table) || this.#isChanged;
  }

  /** Returns a table's digest, which changes whenever one of its rows does. */
  of(table: SealedTable): bigint {
    return this.#sumsOf(table).plain;
  }

  /** Checks that these are all the table's rows, each exactly as it was written. */
  matches(table: SealedTable, rows: readonly object[]): boolean {
    return wrap(rows.reduce((sum: bigint, row) => sum + this.#hashOf(table, row), 0n)) === this.of(table);
  }

  /** Finds the entry, up to `lastSeq`, whose rows alone account for a difference between two digests. */
  entryAtFault(table: SealedTable, other: RowDigests, lastSeq: number): number | undefined {
    const [own, theirs] = [this.#sumsOf(table), other.#sumsOf(table)];
    const [step, wanted] = [wrap(own.plain - theirs.plain), wrap(own.bySeq - theirs.bySeq)];
    for (let seq = 1, sum = step; seq <= lastSeq; seq++, sum = wrap(sum + step)) if (sum === wanted) return seq;
    return undefined;
  }

  pack(): Buffer {
    const used = SEALED_TABLES.filter((table) => this.of(table) !== 0n);
    const bytes = Buffer.alloc(used.length * PACKED_BYTES);
    let at = 0;
    for (const table of used) {
      const { plain, bySeq } = this.#sumsOf(table);
      at = writeSum(bytes, bySeq, writeSum(bytes, plain, bytes.writeUInt8(SEALED_TABLES.indexOf(table), at)));
    }
    return bytes;
  }

  #sumsOf(table: SealedTable): Sums {
    return this.#sums.get(table) ?? NO_ROWS;
  }

  #hashOf(table: SealedTable, row: object): bigint {
    return BigInt(`0x${hmacHex(this.#key, serializeRow(table, row)).slice(0, 2 * SUM_BYTES)}`);
  }

  #change(table: SealedTable, rows: readonly object[], sign: bigint): void {
    if (rows.length === 0) return;
    let { plain, bySeq } = this.#sumsOf(table);
    for (const row of rows) {
      const hash = sign * this.#hashOf(table, row);
      plain += hash;
      if ('seq' in row && Number.isSafeInteger(row.seq)) bySeq += hash * BigInt(Number(row.seq));
    }
    this.#sums.set(table, { plain: wrap(plain), bySeq: wrap(bySeq) });
    this.#isChanged = true;
  }
}

/**
 * Serializes a row for hashing. Nulls are left out, so that a migration can add a nullable column without changing the
 * digests.
 */
function serializeRow(table: SealedTable, row: object): string {
  let text: string = table;
  for (const column of Object.keys(row).sort()) {
    const value: unknown = Object(row)[column];
    if (value === null || value === undefined || (table === 'payloads' && column === 'body')) continue;
    text += ` ${column}=${serializeValue(value)}`;
  }
  return text;
}

function serializeValue(value: unknown): string {
  if (Number.isSafeInteger(value)) return String(value);
  return Buffer.isBuffer(value) ? `<${value.toString('base64')}>` : JSON.stringify(value);
}
