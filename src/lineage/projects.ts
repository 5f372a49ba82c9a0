import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import * as z from 'zod';
import {
  type Caller,
  compareText,
  DocketError,
  isUnregisteredWorkTree,
  openProject,
  operationFactory,
  plural,
  type RunOperation,
} from '../base/index.ts';
import type { Source } from '../context/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import { itemsByProject } from '../memory/index.ts';
import { projectSchema, sessionsByProject } from '../sessions/index.ts';

const operation = operationFactory<{ ledger: Ledger }>();

const storedProjectSchema = z.object({
  identity: z.string().describe("The name under which the project's memory and sessions are stored"),
  folder: z
    .string()
    .nullable()
    .describe('The folder in which the project was last seen, or null if it is no longer there'),
  items: z.int(),
  sessions: z.int(),
});
export type StoredProject = z.infer<typeof storedProjectSchema>;

async function countsByProject(view: View): Promise<Omit<StoredProject, 'folder'>[]> {
  const [items, sessions] = [await itemsByProject(view), await sessionsByProject(view)];
  return [...new Set([...items.keys(), ...sessions.keys()])]
    .sort(compareText)
    .map((identity) => ({ identity, items: items.get(identity) ?? 0, sessions: sessions.get(identity) ?? 0 }));
}

async function storedProjects(view: View): Promise<StoredProject[]> {
  const { projects } = view;
  return (await countsByProject(view)).map((held) => ({
    ...held,
    folder: projects.isLost(held.identity) ? null : projects.folderOf(held.identity),
  }));
}

/**
 * Refuses callers with an API key. The project registry belongs to this machine and covers every profile, which is also
 * why these operations have no HTTP route.
 */
function assertOperator({ key }: Caller): void {
  if (key) throw new DocketError('forbidden', "A caller with a key cannot manage the server's projects");
}

const list = operation({
  name: 'projects.list',
  summary: 'Lists the projects that have memory or sessions, each with its current folder.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({}),
  output: z.array(storedProjectSchema),
  handle({ ledger }, caller) {
    assertOperator(caller);
    return ledger.read(caller.profile, storedProjects);
  },
});

const adopt = operation({
  name: 'projects.adopt',
  summary: 'Assigns to a repository the memory and sessions of a project whose folder no longer exists.',
  role: 'owner',
  input: z.strictObject({ from: projectSchema, project: projectSchema }),
  output: storedProjectSchema,
  async handle({ ledger }, caller, { from, project }) {
    assertOperator(caller);
    const { root } = await openProject(project);
    return ledger.write(caller, async (journal) => {
      const { projects } = journal;
      const stored = (await storedProjects(journal)).find(
        ({ identity }) => identity === from || identity === resolve(from),
      );
      if (!stored) {
        const hint = '`docket project list` shows the projects that have any.';
        throw new DocketError('not_found', `No memory or session is stored for ${from}`, { hint });
      }
      const { identity, folder, items, sessions } = stored;
      if (projects.identitiesOf(root).includes(identity)) return stored;
      if (folder !== null && existsSync(folder)) {
        const hint = 'Move or remove that folder first, if this one replaces it.';
        throw new DocketError('conflict', `That memory belongs to the project in ${folder}, which is still there`, {
          hint,
        });
      }
      // The entry holds a hash of the path, because a path may contain a person's name and entries cannot be erased.
      const subject = journal.profileServices.hashTerm(`\0project:${identity}`).toString(36);
      journal.append({ type: 'project.adopted', subject, details: { items, sessions } });
      projects.adopt(root, identity);
      return { ...stored, folder: projects.folderOf(identity) };
    });
  },
});

/** Lists the projects that have memory or sessions, and reconnects those that have moved. */
export interface ProjectsApi {
  /**
   * Lists the projects that have memory or sessions, each with its current folder.
   *
   * @example
   * const lost = (await client.projects.list()).filter(({ folder }) => folder === null);
   */
  list(): Promise<StoredProject[]>;
  /**
   * Assigns to a repository the memory and sessions of a project whose folder no longer exists. `from` is an identity
   * from `list`. The repository keeps its own memory, and no stored data is changed.
   *
   * @example
   * const lost = (await client.projects.list()).find(({ folder }) => folder === null);
   * if (lost) await client.projects.adopt(lost.identity, { project: '.' });
   */
  adopt(from: string, options: { project: string }): Promise<StoredProject>;
}

export const projectsApi = (run: RunOperation<{ ledger: Ledger }>): ProjectsApi => ({
  list: () => run(list, {}),
  adopt: (from, options) => run(adopt, { ...options, from }),
});

const MAX_NOTES = 3;

/**
 * Creates a source that offers no candidates. It adds a note to the receipt when memory that may belong to this project
 * is stored under a folder that no longer exists.
 */
export function lostProjectNotes(ledger: Ledger): Source {
  return {
    name: 'projects',
    async offer({ project, caller, task }) {
      if (!project || caller.key || !(task.memory || task.recall)) return [];
      const { projects } = ledger;
      const own = projects.identitiesOf(project.root);
      const held = await ledger.read(caller.profile, countsByProject);
      const isEmpty = !held.some(({ identity }) => own.includes(identity));
      const name = basename(project.repository ?? project.root);
      const notes = held
        .filter(
          ({ identity }) =>
            !own.includes(identity) && (isEmpty || basename(identity) === name) && projects.isLost(identity),
        )
        .sort((a, b) => Number(basename(b.identity) === name) - Number(basename(a.identity) === name))
        .slice(0, MAX_NOTES)
        .map(
          ({ identity, items, sessions }) =>
            `${plural(items, 'item')} and ${plural(sessions, 'session')} belong to a project that is no longer at ${identity}. If this is that project, the owner can run: docket project adopt ${JSON.stringify(identity)}`,
        );
      if (isEmpty && held.length > 0 && isUnregisteredWorkTree(project.root))
        notes.push(
          "Git does not list this work tree, so it gets none of its repository's memory. Run: git worktree repair",
        );
      return notes.length > 0 ? { section: 'memory', candidates: [], notes } : [];
    },
  };
}
