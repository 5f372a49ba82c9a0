import { baseUrlSchema, callerFactory, DocketError, isLoopback, openProject, validate } from '../../../base/index.ts';
import { openProjectFiles } from '../../../code/index.ts';
import { startGateway } from '../../gateway/servers.ts';
import { storeSelectionOf, withCore } from '../client.ts';
import { printStatus } from '../output.ts';
import { announce, logLine, type ServerOptions, untilStopped } from './serve.ts';

interface GatewayOptions extends ServerOptions {
  upstream: string;
  project?: string;
  maxTokens?: number;
  memory?: boolean;
  compact?: boolean;
  observe?: boolean;
  metadataOnly?: boolean;
}

export async function gateway(options: GatewayOptions): Promise<void> {
  const { port, maxTokens, memory, compact, observe, metadataOnly } = options;
  const upstream = new URL(validate(baseUrlSchema, options.upstream, { what: 'upstream' }));
  const { profile } = storeSelectionOf(options);
  const { root, repository, configs } = await openProject(options.project ?? '.');
  if (configs.some(({ config }) => config.privacy) && !isLoopback(upstream.hostname)) {
    throw new DocketError(
      'remote_not_allowed',
      `This project's docket.yaml keeps its code on this machine, and ${upstream.host} is remote`,
    );
  }
  const openOptions = {
    isServer: true,
    durability: 'normal',
    config: { gateway: { maxTokens, memory, compact, observe, metadataOnly } },
  } as const;
  await withCore(options, openOptions, async (core) => {
    const isProject = options.project !== undefined || repository !== undefined || configs.length > 0;
    const files = isProject ? await openProjectFiles(core, await core.ledger.servicesOf(profile), root) : undefined;
    const nextCaller = callerFactory({
      profile,
      role: 'agent',
      actor: options.agent,
      surface: 'gateway',
      remote: true,
    });
    await untilStopped(async () => {
      const server = await startGateway(core, { upstream, port, files, nextCaller }, logLine);
      if (core.config.gateway.observe)
        printStatus(
          'Observe mode: requests go out as they are, secrets included. The log says what would be masked or withheld.',
        );
      announce(
        options,
        server.url,
        `Listening on ${server.url}. The base URL is ${server.url}/v1 for OpenAI's clients, and ${server.url} for those of Anthropic, Gemini, Bedrock and Ollama.`,
      );
      return server;
    });
  });
}
