import type { ChangeWatch } from './files/change-watch.ts';

interface CachedProject<State> {
  state: State;
  watch: ChangeWatch;
  release(): void;
  users: number;
  expiry: NodeJS.Timeout;
}

const MAX_PROJECTS = 4;
/**
 * A cached project expires after this time even if it seems unchanged, because a write through a memory map raises no
 * watch event.
 */
const MAX_AGE_MS = 60_000;

/** Caches each project's computed state until something in the project changes. */
export class WarmProjects<State> {
  readonly #kept = new Map<string, CachedProject<State>>();

  /** Runs `work` on the cached state. Returns undefined if there is none, or if the project has changed. */
  async use<Result>(key: string, work: (state: State) => Promise<Result>): Promise<{ result: Result } | undefined> {
    const kept = this.#kept.get(key);
    if (!kept) return undefined;
    kept.users++;
    try {
      if (!(await kept.watch.hasChanged())) return { result: await work(kept.state) };
      if (this.#kept.get(key) === kept) this.drop(key);
      return undefined;
    } finally {
      kept.users--;
      if (kept.users === 0 && this.#kept.get(key) !== kept) kept.release();
    }
  }

  /** Caches a state. `release` is called once the state has been dropped and is no longer in use. */
  keep(key: string, state: State, watch: ChangeWatch, release: () => void): void {
    this.drop(key);
    const [oldest] = this.#kept.keys();
    if (oldest !== undefined && this.#kept.size >= MAX_PROJECTS) this.drop(oldest);
    const expiry = setTimeout(() => this.drop(key), MAX_AGE_MS).unref();
    this.#kept.set(key, { state, watch, release, users: 0, expiry });
  }

  drop(key: string): void {
    const kept = this.#kept.get(key);
    if (!kept) return;
    this.#kept.delete(key);
    clearTimeout(kept.expiry);
    kept.watch.close();
    if (kept.users === 0) kept.release();
  }

  close(): void {
    for (const key of this.#kept.keys()) this.drop(key);
  }
}
