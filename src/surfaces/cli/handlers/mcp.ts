import { once } from 'node:events';
import { callerFactory, openProject } from '../../../base/index.ts';
import { docketOver } from '../../../docket.ts';
import { storeSelectionOf, withCore } from '../client.ts';
import { interruptibly } from '../interrupt.ts';
import type { GlobalOptions } from '../output.ts';

export async function serveStdio(options: GlobalOptions & { project?: string | false }): Promise<void> {
  const [transport, { createMcpServer }] = await Promise.all([
    import('@modelcontextprotocol/server/stdio'),
    import('../../mcp/server.ts'),
  ]);
  const { profile } = storeSelectionOf(options);
  const project = options.project === false ? undefined : (await openProject(options.project ?? '.')).root;
  const nextCaller = callerFactory({ profile, role: 'agent', actor: options.agent, surface: 'mcp' });
  await withCore(options, { isServer: true }, (core) =>
    interruptibly(async (signal) => {
      const owner = core.config.mcp.elicit
        ? docketOver(core).as({ profile, role: 'owner', surface: 'mcp' })
        : undefined;
      const connection = transport.serveStdio(() => createMcpServer({ core, nextCaller, project, owner }));
      await Promise.race([once(process.stdin, 'end'), once(signal, 'abort')]);
      await connection.close();
    }),
  );
}
