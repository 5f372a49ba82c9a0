// A packet's policy depends on the project of its session, so reading that project would delay all other reads by a round
// trip. So a session is assumed to have the project that it had last time. That is checked before the packet is stored,
// and before any source with `needsFinalPolicy` is asked. The project can change, because an imported session may come
// back under its old id after its profile was erased.
import { Lru, once, openProjectIfLocal, type Project } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';

export interface SessionProject {
  /** The project's identity, or undefined if there is no session or it has no project. */
  identity: string | undefined;
  /** The project, if its folder is on this machine. */
  project: Project | undefined;
  /** Rejects if the other fields rest on a wrong assumption. The work is then run again. */
  confirm(): Promise<void>;
}

const REMEMBERED_SESSIONS = 100_000;

type SeenProject = Pick<SessionProject, 'identity'>;

const lastSeen = new WeakMap<Ledger, Lru<SeenProject>>();

/** Runs `work` with the project of a session. `work` must await `confirm` before it returns. */
export async function withSessionProject<Result>(
  ledger: Ledger,
  profile: string,
  sessionId: string | null,
  work: (session: SessionProject) => Promise<Result>,
): Promise<Result> {
  const workWith = async (identity: string | undefined, confirm = async () => {}) =>
    work({ identity, project: await openProjectIfLocal(identity && ledger.projects.folderOf(identity)), confirm });
  if (sessionId === null) return workWith(undefined);
  const [known, key] = [lastSeen.get(ledger) ?? new Lru<SeenProject>(REMEMBERED_SESSIONS), `${profile}\0${sessionId}`];
  lastSeen.set(ledger, known);
  const readIdentity = async () => {
    const identity = await ledger.readTogether(profile, (view) => view.lookups.projectOfSession(view, sessionId));
    return known.set(key, { identity }, 1).identity;
  };
  const assumed = known.get(key);
  if (assumed) {
    const confirm = once(async () => {
      if ((await readIdentity()) !== assumed.identity) throw new Error("The session's project has changed");
    });
    try {
      return await workWith(assumed.identity, confirm);
    } catch (error) {
      // Any error may be due to the wrong project, whose config could be broken or stricter.
      const [check] = await Promise.allSettled([confirm()]);
      if (check.status === 'fulfilled') throw error;
    }
  }
  return workWith(await readIdentity());
}
