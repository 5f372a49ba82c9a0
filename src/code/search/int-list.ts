/** A growing list of 32-bit integers, which the garbage collector does not have to scan or copy. */
export class IntList {
  /** The integers, followed by spare capacity. `push` may replace this array. */
  items = new Int32Array(1024);
  length = 0;

  push(value: number): void {
    if (this.length === this.items.length) {
      const larger = new Int32Array(2 * this.length);
      larger.set(this.items);
      this.items = larger;
    }
    this.items[this.length++] = value;
  }
}
