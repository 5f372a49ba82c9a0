import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { agentNamed, answerEvent } from '../../src/agents/index.ts';
import { openDocket } from '../../src/index.ts';
import { sqlite } from './databases.ts';
import { folderWith, git, scratch } from './scratch.ts';

/** Creates a repository and a home folder, and returns functions that run one agent's hooks there in this process. */
export async function hooksOf(agent, { files = {}, config = '', on = sqlite } = {}) {
  const [home, project, folder] = [folderWith({ 'config.yaml': config }), folderWith(files), scratch()];
  mkdirSync(join(project, 'src'), { recursive: true });
  git(project, 'init', '-q');
  const { database } = await on.create(home);
  const eventOf = (fields, id = 'one') => ({ ...agent.origin(id, project), ...fields });
  /** Sends an event. The answer makes a round trip through JSON, so that it is what the agent would read. */
  const send = async (fields, id) => {
    const options = { home, database, profile: 'default', env: {} };
    return JSON.parse(JSON.stringify(await answerEvent(agentNamed(agent.name), eventOf(fields, id), options)));
  };
  const stopOf = (texts, id = 'one') => agent.stop(texts, { id, project, folder });
  return {
    home,
    project,
    eventOf,
    stopOf,
    send,
    before: (tool) => send(agent.before(tool)),
    stop: (texts, id) => send(stopOf(texts, id), id),
    async open({ role = 'owner', clock } = {}) {
      const docket = await openDocket({ home, database, clock });
      onTestFinished(() => docket.close());
      return docket.as({ profile: 'default', role });
    },
  };
}
