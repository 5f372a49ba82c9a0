import { onTestFinished } from 'vitest';
import { callerFactory } from '../../src/base/index.ts';
import { openProjectFiles } from '../../src/code/index.ts';
import { closeCore, openCore } from '../../src/core.ts';
import { startGateway } from '../../src/surfaces/gateway/servers.ts';
import { setUp } from './docket.ts';
import { scriptedModel } from './model.ts';
import { clientOf } from './server.ts';

/**
 * Starts a gateway in this process. `settle` waits until everything is recorded, and then restarts the gateway to clear
 * its in-memory state.
 */
export async function gatewayTo(script, { upstream: given, project, base = '', ...options } = {}) {
  const upstream = given ?? (await scriptedModel(script));
  const parts = await setUp(options);
  const { home, database, clock } = parts;
  const log = [];
  const start = async () => {
    const core = await openCore({ home, database, clock, config: options.config });
    const nextCaller = callerFactory({ profile: 'ana', role: 'agent', actor: 'gateway', remote: true });
    const files = project && (await openProjectFiles(core, await core.ledger.servicesOf('ana'), project));
    const server = await startGateway(
      core,
      { upstream: new URL(upstream.url + base), port: 0, files, nextCaller },
      (line) => log.push(line),
    );
    return { url: server.url, stop: () => server.close().then(() => closeCore(core)) };
  };
  let running = await start();
  onTestFinished(() => running.stop());
  return {
    ...parts,
    upstream,
    log,
    url: () => running.url,
    post: (path, body, headers) => clientOf(running.url)(`POST ${path}`, body, headers),
    async settle() {
      await running.stop();
      running = await start();
    },
  };
}

/** Builds a chat request in which a tool has read a file. */
export const afterReading = (path, content, more = {}) => ({
  ...afterCalling('Read', { file_path: path }, content),
  ...more,
});

export const afterCalling = (name, input, content) => ({
  model: 'scripted',
  messages: [
    { role: 'user', content: 'Change the port' },
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id: 'c1', type: 'function', function: { name, arguments: JSON.stringify(input) } }],
    },
    { role: 'tool', tool_call_id: 'c1', content },
  ],
});
