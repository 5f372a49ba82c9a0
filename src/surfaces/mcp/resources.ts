import { type McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import type { DocketClient } from '../../docket.ts';
import type { ErrorHandling } from './error-handling.ts';

export function addResources(
  server: McpServer,
  handling: ErrorHandling,
  { memory, context }: DocketClient,
  hasMemory: boolean,
): void {
  const register = (
    kind: string,
    template: ResourceTemplate,
    about: { description: string; mimeType: string },
    read: (name: string) => Promise<string>,
  ) =>
    server.registerResource(kind, template, about, ({ href }, variables) =>
      handling.resource(href, async () => ({
        contents: [{ uri: href, mimeType: about.mimeType, text: await read(Object.values(variables).join()) }],
      })),
    );
  const list = () =>
    handling.resource('docket://blocks', async () => ({
      resources: (await memory.blocks()).map(({ name }) => ({ name, uri: `docket://blocks/${name}` })),
    }));
  if (hasMemory)
    register(
      'block',
      new ResourceTemplate('docket://blocks/{name}', { list }),
      { description: 'A memory block', mimeType: 'text/plain' },
      async (name) => (await memory.block(name)).content,
    );
  register(
    'receipt',
    new ResourceTemplate('docket://receipts/{packet}', { list: undefined }),
    { description: 'Why each candidate is in or out of a packet', mimeType: 'application/json' },
    async (packet) => {
      const { items, receipt } = await context.get(packet);
      return JSON.stringify({ items, ...receipt });
    },
  );
}
