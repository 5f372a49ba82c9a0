import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import * as z from 'zod';
import type { Config } from './config/schema.ts';
import { DocketError, messageOf } from './errors.ts';
import { newId } from './ids.ts';
import { tryParseJson } from './json-lines.ts';
import { mainFolderOf } from './repositories.ts';
import { tryReadLines } from './text.ts';

const recordSchema = z.object({
  /** Identifies the repository's .git by its inode and creation time. A move keeps both, and no copy has both. */
  fingerprint: z.string(),
  /** Whether the creation time may really be the time of the last change, which some systems report instead. */
  isTimeUncertain: z.boolean(),
  /** The folder in which the repository was last seen. */
  folder: z.string(),
  /** The identities under which the repository's memory and sessions are stored. New data goes under the first. */
  identities: z.array(z.string()),
});
type RepositoryRecord = z.infer<typeof recordSchema>;

/**
 * Tracks the repositories on this machine, so that memory and sessions follow one that is renamed or moved. A project's
 * identity is the path at which it was first seen. The repository's contents are not used to identify it, since anybody
 * can copy a commit, a remote's address or a marker file. The records are files in the data folder, because inodes are
 * specific to one machine.
 */
export class ProjectRegistry {
  readonly #folder: string | undefined;
  readonly #served: readonly string[];

  /** Without a data folder, a project is identified by its path alone. */
  constructor(dataFolder: string | undefined, { server, identifyProjectsBy }: Config) {
    this.#folder = dataFolder && identifyProjectsBy !== 'path' ? join(dataFolder, 'projects') : undefined;
    this.#served = Object.values(server.projects).map(({ path }) => path);
  }

  /**
   * Returns the identity under which a project's new memory and sessions are stored. `folder` may be any of its
   * folders.
   */
  identityOf(folder: string): string {
    return this.identitiesOf(folder)[0] ?? folder;
  }

  /**
   * Returns a project's own identity and those that it has adopted. A folder that does not exist here is returned as
   * given.
   */
  identitiesOf(given: string): string[] {
    const folder = mainFolderOf(given);
    if (!this.#folder || !existsSync(folder)) return [folder];
    const known = this.#recordAt(folder);
    if (known && known.folder !== folder) this.#trySave({ ...known, folder });
    if (known?.identities.length) return known.identities;
    // A project in `server.projects` keeps its identity even when a deployment replaces its folder.
    if (this.#served.some((path) => mainFolderOf(path) === folder)) return [folder];

    const found = fingerprintAt(folder);
    const holder = this.#holderOf(folder);
    const isTaken = holder !== undefined && holder.fingerprint !== found?.fingerprint;
    const identities = [isTaken ? `${folder}#${found?.fingerprint ?? 'folder'}` : folder];
    if (found) this.#trySave({ ...found, folder, identities });
    return identities;
  }

  /**
   * Returns the folder in which a project was last seen. Its docket.yaml applies to the project's memory and sessions.
   */
  folderOf(identity: string): string {
    const isInPlace = this.#recordAt(identity)?.identities.includes(identity);
    return isInPlace ? identity : (this.#holderOf(identity)?.folder ?? identity.replace(/#folder$/, ''));
  }

  /** Whether an identity is a path that no longer belongs to any folder on this machine. */
  isLost(identity: string): boolean {
    if (!isAbsolute(identity)) return false;
    const folder = this.folderOf(identity);
    return !existsSync(folder) || !this.identitiesOf(folder).includes(identity);
  }

  /** Makes a repository take over the data stored under another identity, in addition to its own. */
  adopt(given: string, identity: string): void {
    const folder = mainFolderOf(resolve(given));
    const identities = [...new Set([identity, ...this.identitiesOf(folder)])];
    const own = this.#recordAt(folder) ?? fingerprintAt(folder);
    if (!this.#folder || !own) {
      const why = this.#folder ? `${folder} is not a git repository` : 'Projects are known by their paths here';
      throw new DocketError('invalid_input', `${why}, so it cannot adopt the memory of another folder`);
    }
    const holder = this.#holderOf(identity);
    try {
      if (holder) this.#save({ ...holder, identities: holder.identities.filter((one) => one !== identity) });
      this.#save({ ...own, folder, identities });
    } catch (cause) {
      throw new DocketError('storage_error', `Cannot write to ${this.#folder}: ${messageOf(cause)}`, { cause });
    }
  }

  #recordAt(folder: string): RepositoryRecord | undefined {
    const found = this.#folder === undefined ? undefined : fingerprintAt(folder);
    if (!found) return undefined;
    const exact = this.#read(`${found.fingerprint}.json`);
    if (exact || !found.isTimeUncertain) return exact;
    return this.#records(found.fingerprint.replace(/\w+$/, '')).find(({ isTimeUncertain }) => isTimeUncertain);
  }

  #holderOf(identity: string): RepositoryRecord | undefined {
    return this.#records().find(({ identities }) => identities.includes(identity));
  }

  #records(prefix = ''): RepositoryRecord[] {
    const names = this.#folder && existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    return names
      .filter((name) => name.startsWith(prefix) && name.endsWith('.json'))
      .flatMap((name) => this.#read(name) ?? []);
  }

  #read(name: string): RepositoryRecord | undefined {
    return recordSchema.safeParse(tryParseJson(tryReadLines(join(this.#folder ?? '', name)).join(''))).data;
  }

  /**
   * Writes a record atomically. It needs no lock, because processes that discover a repository at the same moment write
   * the same record.
   */
  #save(record: RepositoryRecord): void {
    if (!this.#folder) return;
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const draft = join(this.#folder, newId());
    writeFileSync(draft, `${JSON.stringify(record)}\n`, { mode: 0o600, flush: true });
    renameSync(draft, join(this.#folder, `${record.fingerprint}.json`));
  }

  /**
   * Saves a record if possible, as a read-only data folder must not fail a read. A project that then moves counts as
   * lost.
   */
  #trySave(record: RepositoryRecord): void {
    try {
      this.#save(record);
    } catch {}
  }
}

/**
 * Identifies a folder's .git. A symbolic link is not followed, or any folder could impersonate a repository with one.
 */
function fingerprintAt(folder: string): Pick<RepositoryRecord, 'fingerprint' | 'isTimeUncertain'> | undefined {
  const path = join(folder, '.git');
  if (!isAbsolute(folder) || !existsSync(path)) return undefined;
  const { ino, birthtimeNs, ctimeNs } = lstatSync(path, { bigint: true });
  return { fingerprint: `${ino.toString(36)}-${birthtimeNs.toString(36)}`, isTimeUncertain: birthtimeNs === ctimeNs };
}
