import { type Caller, type Config, DocketError, isRecord, matchesName, type OperationHooks } from '../base/index.ts';
import { AUDIT_READ, type Ledger } from '../ledger/index.ts';

/** Returns the names of the projects that the config registers for a profile. */
export const projectsOf = ({ server }: Config, profile: string): string[] =>
  Object.entries(server.projects).flatMap(([name, { profiles }]) =>
    profiles.some((pattern) => matchesName(pattern, profile)) ? name : [],
  );

/** Returns the path of a registered project, given its name or its path. Throws if the profile may not use it. */
export function registeredProject(config: Config, profile: string, given: string): string {
  const names = projectsOf(config, profile);
  const path = names
    .map((name) => ({ name, ...config.server.projects[name] }))
    .find(({ name, path }) => name === given || path === given)?.path;
  if (path) return path;
  throw new DocketError('forbidden', 'That project is not registered for this profile', {
    hint:
      names.length > 0
        ? `Use one of ${names.join(', ')}.`
        : 'The operator adds it under server.projects in config.yaml.',
  });
}

/**
 * Creates the check that runs before every operation. It records an auditor's reads, and limits what a caller with an
 * API key may do, because such a caller is not on this machine.
 */
export const admission =
  (config: Config, ledger: Ledger): OperationHooks['admit'] =>
  async (caller, { name, acts, unaudited }, input) => {
    if (caller.role === 'auditor' && !unaudited) await recordRead(ledger, caller, name);
    if (!caller.key) return input;
    if (acts && !config.server.tools) {
      throw new DocketError('forbidden', `${name} can write files or run commands, which is off for keys`, {
        hint: 'The operator turns it on with server.tools: true.',
      });
    }
    const erases =
      ['lineage.erase', 'lineage.applyErasures'].includes(name) ||
      (name === 'memory.forget' && caller.role === 'owner');
    if (erases && config.server.erase === 'operator')
      throw new DocketError('forbidden', 'Erasure is reserved for the operator');
    return withRegisteredProjects(input, (project) => registeredProject(config, caller.profile, project));
  };

/**
 * Replaces each project that an input names with its registered path. A project can appear in `project`, in
 * `namespace`, and in the `namespace` of each edit.
 */
function withRegisteredProjects<Input>(input: Input, pathOf: (project: string) => string): Input {
  if (!isRecord(input)) return input;
  const { project, namespace, edits } = input;
  return {
    ...input,
    ...(typeof project === 'string' && { project: pathOf(project) }),
    ...(typeof namespace === 'string' && { namespace: namespace.replace(/(?<=^project:).*/s, pathOf) }),
    ...(Array.isArray(edits) && { edits: edits.map((edit) => withRegisteredProjects(edit, pathOf)) }),
  };
}

/**
 * Records an auditor's read before it happens, so that no read goes unrecorded. A profile that does not exist is
 * skipped, because the entry would create it.
 */
function recordRead(ledger: Ledger, caller: Caller, operation: string): Promise<void> {
  return ledger.write(caller, async (journal) => {
    if (journal.nextSeq > 1) journal.append({ type: AUDIT_READ, subject: operation });
  });
}
