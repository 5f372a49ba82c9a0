// A packet's policy depends on the project of its session, so reading that project would delay all other reads by a round
// trip. Most sessions on a server have none. A session that had none last time is assumed to have none still, and that
// is checked before the packet is stored, and before any source with `needsFinalPolicy` is asked.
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

const hadNoProject = new WeakMap<Ledger, Lru<boolean>>();

/** A session was wrongly assumed to have no project. An imported one can come back with a project, under its old id, after its profile was erased. */
class SessionGainedProject extends Error {}

/** Runs `work` with the project of a session. `work` must await `confirm` before it returns. */
export async function withSessionProject<Result>(
  ledger: Ledger,
  profile: string,
  sessionId: string | null,
  work: (session: SessionProject) => Promise<Result>,
): Promise<Result> {
  const none = { identity: undefined, project: undefined, confirm: async () => {} };
  if (sessionId === null) return work(none);
  const [known, key] = [hadNoProject.get(ledger) ?? new Lru<boolean>(REMEMBERED_SESSIONS), `${profile}\0${sessionId}`];
  hadNoProject.set(ledger, known);
  const readIdentity = async () => {
    const identity = await ledger.readTogether(profile, (view) => view.lookups.projectOfSession(view, sessionId));
    known.set(key, identity === undefined, 1);
    return identity;
  };
  if (known.get(key)) {
    const confirm = once(async () => {
      if ((await readIdentity()) !== undefined) throw new SessionGainedProject();
    });
    try {
      return await work({ ...none, confirm });
    } catch (error) {
      if (!(error instanceof SessionGainedProject)) throw error;
    }
  }
  const identity = await readIdentity();
  return work({ ...none, identity, project: await openProjectIfLocal(identity && ledger.projects.folderOf(identity)) });
}
