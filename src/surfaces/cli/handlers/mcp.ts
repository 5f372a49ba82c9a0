import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { callerFactory, openProject } from '../../../base/index.ts';
import { docketOver } from '../../../docket.ts';
import { entryFor } from '../../mcp/clients.ts';
import { placeOf, withCore } from '../client.ts';
import { interruptibly } from '../interrupt.ts';
import { type GlobalOptions, print } from '../output.ts';

export async function serveStdio(options: GlobalOptions & { project?: string | false }): Promise<void> {
  const [transport, { createMcpServer }] = await Promise.all([
    import('@modelcontextprotocol/server/stdio'),
    import('../../mcp/server.ts'),
  ]);
  const { profile } = placeOf(options);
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

/** With whole paths, since desktop clients start servers without the shell's PATH and in no particular folder. */
export async function setup(options: GlobalOptions & { project?: string }, client: string): Promise<void> {
  const { home = process.env.DOCKET_HOME, profile } = placeOf(options);
  const { root } = await openProject(options.project ?? '.');
  const args = [
    realpathSync(process.argv[1] ?? ''),
    'mcp',
    '--project',
    root,
    ...(home ? ['--home', resolve(home)] : []),
    ...(profile === 'default' ? [] : ['--profile', profile]),
  ];
  print(options, entryFor(client, { command: process.execPath, args }), ({ file, entry, agents }) => [
    `Add this to ${file}:`,
    '',
    entry,
    '',
    'And this to AGENTS.md:',
    '',
    agents,
  ]);
}
