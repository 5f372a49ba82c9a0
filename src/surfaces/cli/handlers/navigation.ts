import { repositoryOf, shortId } from '../../../base/index.ts';
import type { CodeApi } from '../../../code/index.ts';
import { withClient } from '../client.ts';
import { type PageOptions, print, tell } from '../output.ts';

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

const placeOf = ({ project = '.', local, limit, cursor }: NavigationOptions) => ({ project, local, limit, cursor });

const scopeOf = ({ include, exclude }: NavigationOptions) => ({ include, exclude });

export const search = (options: NavigationOptions, words: string[]): Promise<void> =>
  show(options, (code) => code.search({ ...placeOf(options), ...scopeOf(options), query: words.join(' ') }));

export const outline = (options: NavigationOptions, path: string): Promise<void> =>
  show(options, (code) => code.outline({ ...placeOf(options), path }));

export const references = (options: NavigationOptions, symbol: string): Promise<void> =>
  show(options, (code) => code.references({ ...placeOf(options), ...scopeOf(options), symbol }));

async function show(options: NavigationOptions, ask: (code: CodeApi) => Promise<RecordedPage>): Promise<void> {
  const { page, packet } = await withClient(options, async ({ code, context }) => {
    const page = await ask(code);
    return { page, packet: await context.get(page.packetId) };
  });
  // A terminal or a pipe wants the lines without the packet's headings and fences.
  print(options, page, () => packet.parts[0]?.body.split('\n') ?? []);
  const { project } = packet.task;
  const top = project && options.project === undefined ? repositoryOf(project) : undefined;
  if (top && top !== project) tell(`Only this folder was searched. For the whole repository, add --project ${top}`);
  if (!options.json) tell(`packet ${shortId(page.packetId)}`);
}
