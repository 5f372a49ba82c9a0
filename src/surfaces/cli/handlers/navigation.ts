import { repositoryOf, shortId } from '../../../base/index.ts';
import type { CodeApi } from '../../../code/index.ts';
import { withClient } from '../client.ts';
import { type PageOptions, print, printStatus } from '../output.ts';

interface NavigationOptions extends PageOptions {
  project?: string;
  local?: boolean;
  include?: string[];
  exclude?: string[];
}

interface RecordedPage {
  text: string;
  packetId: string;
}

const commonInputOf = ({ project = '.', local, limit, cursor }: NavigationOptions) => ({
  project,
  local,
  limit,
  cursor,
});

const scopeOf = ({ include, exclude }: NavigationOptions) => ({ include, exclude });

export const search = (options: NavigationOptions, words: string[]): Promise<void> =>
  show(options, (code) => code.search({ ...commonInputOf(options), ...scopeOf(options), query: words.join(' ') }));

export const outline = (options: NavigationOptions, path: string): Promise<void> =>
  show(options, (code) => code.outline({ ...commonInputOf(options), path }));

export const references = (options: NavigationOptions, symbol: string): Promise<void> =>
  show(options, (code) => code.references({ ...commonInputOf(options), ...scopeOf(options), symbol }));

async function show(options: NavigationOptions, ask: (code: CodeApi) => Promise<RecordedPage>): Promise<void> {
  const { page, packet } = await withClient(options, async ({ code, context }) => {
    const page = await ask(code);
    return { page, packet: await context.get(page.packetId) };
  });
  // Only the result lines are printed, without the packet's headings and code fences.
  print(options, page, () => packet.parts[0]?.body.split('\n') ?? []);
  const { project } = packet.task;
  const top = project && options.project === undefined ? repositoryOf(project) : undefined;
  if (top && top !== project)
    printStatus(`Only this folder was searched. For the whole repository, add --project ${top}`);
  if (!options.json) printStatus(`packet ${shortId(page.packetId)}`);
}
