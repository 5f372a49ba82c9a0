import { hash } from 'node:crypto';
import { type RequestPiece, splitRequest } from './split-request.ts';

export interface KeyedPiece extends RequestPiece {
  bytes: Buffer;
  /** A cache key, which is equal for pieces with the same bytes, field and scope. */
  key: string;
}

const MAX_REQUESTS = 8;
/** Smaller requests are not cached: they hash quickly, and would only evict a long conversation. */
const MIN_REQUEST_BYTES = 4096;
const MAX_BYTES = 64 * 1024 * 1024;

/**
 * Splits requests into keyed pieces. Recent requests are kept, because comparing an item with one of theirs is much
 * faster than hashing it.
 */
export class RecentRequests {
  #recent: { scope: string; size: number; items: KeyedPiece[] }[] = [];

  /** `scope` identifies everything else that affects how a piece is read, such as the profile and the protocol. */
  split(body: Buffer, history: string, scope: string): KeyedPiece[] {
    const knownKeys = new Map<number, string>();
    let alike = this.#recent.filter((recent) => recent.scope === scope);
    const knownLength = (start: number, index: number) => {
      const isHere = ({ items }: { items: KeyedPiece[] }) => {
        const bytes = items[index]?.bytes;
        return bytes && start + bytes.length <= body.length && bytes.compare(body, start, start + bytes.length) === 0;
      };
      const others = alike.filter(isHere);
      const item = others[0]?.items[index];
      if (!item) return undefined;
      alike = others;
      knownKeys.set(start, item.key);
      return item.bytes.length;
    };
    const pieces = splitRequest(body, history, knownLength).map(({ field, isItem, start, end }): KeyedPiece => {
      const bytes = body.subarray(start, end);
      const key = knownKeys.get(start) ?? `${hash('sha256', bytes, 'base64')}${isItem} ${field} ${scope}`;
      return { field, isItem, start, end, bytes, key };
    });
    if (body.length >= MIN_REQUEST_BYTES && body.length <= MAX_BYTES) {
      // The most similar earlier request is replaced only if this one shares more than half its items. A compacted
      // request starts with the same system prompt as the full one, and must not evict it.
      const others = this.#recent.filter((recent) => recent !== alike[0] || 2 * knownKeys.size <= recent.items.length);
      let bytes = 0;
      this.#recent = [{ scope, size: body.length, items: pieces.filter(({ isItem }) => isItem) }, ...others]
        .slice(0, MAX_REQUESTS)
        .filter(({ size }) => {
          bytes += size;
          return bytes <= MAX_BYTES;
        });
    }
    return pieces;
  }
}
