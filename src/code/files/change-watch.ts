import { type FSWatcher, statfsSync, statSync, watch } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** Hears of everything that a listing depends on, just before it is read. */
export interface Observer {
  /** A folder whose entries are listed. Its files are covered with it. */
  folder(absolute: string): void;
  /** A single file, which need not exist. */
  file(absolute: string): void;
}

/**
 * On these local file systems (ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS), Linux queues an event before a write
 * returns. On network file systems and other platforms, events come late or never, so nothing is watched there.
 */
const PROMPT_FILE_SYSTEMS = new Set([0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010]);
/** Watches are a limited resource that the user's editor needs too. */
const MOST_FOLDERS = 20_000;

/** All watches of a process share one queue. A flood in one project can drop another's events, so any event counts for all. */
let events = 0;

/** Tells whether anything that it observed may have changed. When in doubt, it says yes. */
export class ChangeWatch implements Observer {
  readonly #watchers: FSWatcher[] = [];
  readonly #stamps = new Map<string, string>();
  readonly #eventsAtStart = events;
  #isReliable = process.platform === 'linux';

  folder(absolute: string): void {
    if (!this.#isReliable) return;
    const count = (): void => void events++;
    try {
      if (this.#watchers.length < MOST_FOLDERS && PROMPT_FILE_SYSTEMS.has(statfsSync(absolute).type)) {
        this.#watchers.push(watch(absolute, { persistent: false }, count).on('error', count));
      } else this.close();
    } catch {
      this.close();
    }
  }

  file(absolute: string): void {
    if (this.#isReliable && !this.#stamps.has(absolute)) this.#stamps.set(absolute, stampOf(absolute));
  }

  get isReliable(): boolean {
    return this.#isReliable;
  }

  async hasChanged(): Promise<boolean> {
    // The event loop reads the kernel's queue between these two turns, so every earlier write has been heard of.
    await nextTurn();
    await nextTurn();
    if (!this.#isReliable || events !== this.#eventsAtStart) return true;
    return [...this.#stamps].some(([path, stamp]) => stampOf(path) !== stamp);
  }

  close(): void {
    this.#isReliable = false;
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }
}

function stampOf(absolute: string): string {
  try {
    const { ino, size, ctimeNs } = statSync(absolute, { bigint: true });
    return `${ino} ${size} ${ctimeNs}`;
  } catch {
    return '';
  }
}
