import { type FSWatcher, statfsSync, statSync, watch } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** An observer that is told about each file and folder that a listing depends on, just before the listing reads it. */
export interface ListingObserver {
  /** Reports a folder whose entries are listed. This also covers the files directly in it. */
  folder(absolute: string): void;
  /** Reports a single file, which need not exist. */
  file(absolute: string): void;
}

/**
 * On these local file systems (ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS), Linux queues an event before a write
 * returns. On network file systems and other platforms, events come late or never, so nothing is watched there.
 */
const WATCHABLE_FILE_SYSTEMS = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010,
]);
/** The most folders to watch. Watches are a limited resource that the user's editor needs too. */
const MAX_FOLDERS = 20_000;

/**
 * Counts the events of all watches together. A process has one event queue, so a flood of events in one project can
 * drop those of another.
 */
let events = 0;

/** Detects whether any observed file or folder may have changed. When in doubt, it reports a change. */
export class ChangeWatch implements ListingObserver {
  readonly #watchers: FSWatcher[] = [];
  readonly #stamps = new Map<string, string>();
  readonly #eventsAtStart = events;
  #isReliable = process.platform === 'linux';

  folder(absolute: string): void {
    if (!this.#isReliable) return;
    const count = (): void => void events++;
    try {
      if (this.#watchers.length < MAX_FOLDERS && WATCHABLE_FILE_SYSTEMS.has(statfsSync(absolute).type)) {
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
    // The event loop reads the kernel's queue between these two turns, so every earlier write has then been counted.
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
