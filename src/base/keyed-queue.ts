/** Runs the tasks that have the same key one after the other, whether or not the earlier ones succeed. */
export class KeyedQueue<Key> {
  readonly #lastTasks = new Map<Key, Promise<unknown>>();

  run<Result>(key: Key, task: () => Promise<Result>): Promise<Result> {
    const result = Promise.resolve(this.#lastTasks.get(key)).then(task);
    const forget = () => this.#lastTasks.get(key) === ended && this.#lastTasks.delete(key);
    const ended: Promise<unknown> = result.then(forget, forget);
    this.#lastTasks.set(key, ended);
    return result;
  }
}
