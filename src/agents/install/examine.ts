import { toDocketError } from '../../base/index.ts';
import type { DoctorCheck } from '../../setup/index.ts';
import type { CodingAgent, InstallScope, InstallTarget } from '../agent.ts';
import { CODING_AGENTS } from '../formats/index.ts';
import { isInstalled, planEdits } from './install.ts';

const SCOPE_NAMES: Record<InstallScope, string> = { project: 'this project', user: 'the user' };

/** Returns one `docket doctor` check for each coding agent. */
export const examineAgents = (place: Omit<InstallTarget, 'scope'>): DoctorCheck[] =>
  CODING_AGENTS.map((agent) => {
    try {
      return { name: agent.name, ...examine(agent, place) };
    } catch (thrown) {
      // This is only a warning: the fault is in the agent's own settings, where the user may never have installed
      // Docket.
      return { name: agent.name, status: 'warning', detail: toDocketError(thrown).message.replace('edit', 'check') };
    }
  });

function examine(agent: CodingAgent, place: Omit<InstallTarget, 'scope'>): Omit<DoctorCheck, 'name'> {
  // In the home folder only the user scope is checked, because the project's files there are the user's files.
  const scopes: InstallScope[] = place.project === place.userHome ? ['user'] : ['project', 'user'];
  const [target, second] = scopes.map((scope) => ({ ...place, scope })).filter((one) => isInstalled(agent, one));
  if (!target)
    return { status: 'ok', detail: `does not use Docket; to add it, run docket setup ${agent.name} --install` };
  if (second) {
    return {
      status: 'warning',
      detail: 'installed for both this project and the user, so each hook may run twice',
      hint: `Run: docket setup ${agent.name} --uninstall --scope project`,
    };
  }
  const detail = `installed for ${SCOPE_NAMES[target.scope]}`;
  const outdated = planEdits(agent.parts(target), 'add').map(
    ({ file, purposes }) => `${purposes.join(' and ')} in ${file.path}`,
  );
  if (outdated.length > 0) {
    return {
      status: 'warning',
      detail: `${detail}, but these are missing or differ from what this Docket writes: ${outdated.join('; ')}`,
      hint: `Run: docket setup ${agent.name} --install --scope ${target.scope}`,
    };
  }
  const obstacles = agent.obstacles?.(target) ?? [];
  return obstacles.length > 0 ? { status: 'warning', detail, hint: obstacles.join(' ') } : { status: 'ok', detail };
}
