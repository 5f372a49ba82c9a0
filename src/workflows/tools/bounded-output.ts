/**
 * The number of bytes kept at each end. It is far more than is shown, so that secrets are redacted before the final
 * truncation.
 */
const KEPT_BYTES = 1024 * 1024;

/** Collects the start and the end of a command's output, in bounded memory. */
export class BoundedOutput {
  readonly #start: Buffer[] = [];
  readonly #end: Buffer[] = [];
  #startBytes = 0;
  #endBytes = 0;
  #isCut = false;

  add(chunk: Buffer): void {
    if (this.#startBytes < KEPT_BYTES) {
      this.#start.push(chunk);
      this.#startBytes += chunk.length;
      return;
    }
    this.#end.push(chunk);
    this.#endBytes += chunk.length;
    while (this.#endBytes - (this.#end[0]?.length ?? 0) >= KEPT_BYTES) {
      this.#endBytes -= this.#end.shift()?.length ?? 0;
      this.#isCut = true;
    }
  }

  toString(): string {
    return Buffer.concat([...this.#start, Buffer.from(this.#isCut ? '\n[…]\n' : ''), ...this.#end]).toString();
  }
}
