import { DocketError, firstLine, plural, shortId, splitLines } from '../../../base/index.ts';
import type { Message, Session } from '../../../index.ts';
import { type AgentName, describeSource, speakerOf, summaryLines } from '../../../sessions/index.ts';
import { withClient } from '../client.ts';
import { readStdin, readStdinBytes } from '../input.ts';
import { type GlobalOptions, type PageOptions, print, printPage, printStatus, table, toSeconds } from '../output.ts';

interface SessionOptions extends PageOptions {
  title?: string;
  project?: string;
}

interface ImportOptions extends SessionOptions {
  all?: boolean;
  from?: AgentName[];
}

interface AppendOptions extends GlobalOptions {
  role: Message['role'];
  name?: string;
  packet?: string;
  idempotencyKey?: string;
}

const shortMessageId = ({ sessionId, seq }: Message): string => `${shortId(sessionId)}:${seq}`;

export async function create(options: SessionOptions): Promise<void> {
  const { title, project } = options;
  print(options, await withClient(options, ({ sessions }) => sessions.create({ title, project })), ({ id }) => [id]);
}

export async function append(options: AppendOptions, session: string, text: string): Promise<void> {
  const { role, name, packet, idempotencyKey } = options;
  const content = text === '-' ? (await readStdin()).trimEnd() : text;
  const messages = await withClient(options, async ({ sessions, context }) => {
    const usedSources = packet === undefined ? [] : [{ type: 'packet' as const, id: (await context.get(packet)).id }];
    return sessions.append(session, [{ role, name, content, usedSources }], { idempotencyKey });
  });
  print(options, messages, () => messages.map(({ id }) => id));
}

export async function importSessions(options: ImportOptions, file: string | undefined): Promise<void> {
  const { title, project, all, from: agents } = options;
  if (Boolean(all) === (file !== undefined) || (all ? title !== undefined : agents !== undefined)) {
    throw new DocketError('invalid_input', 'Give either a file, or --all for the past sessions of a project', {
      hint: '--title goes with a file, and --from with --all.',
    });
  }
  const given = file === '-' ? await readStdinBytes() : file;
  const { sessions: imported, unreadable } = await withClient(options, async ({ sessions }) =>
    given === undefined
      ? sessions.importProject(project ?? '.', { agents })
      : {
          sessions: await sessions.importFile(given, { name: file === '-' ? 'stdin' : file, title, project }),
          unreadable: [],
        },
  );
  print(options, imported, () => imported.map(({ id }) => id));
  for (const { id, messages, added, notes } of imported) {
    const news = added === messages ? '' : `, of which ${added === 0 ? 'none' : added} ${added > 1 ? 'are' : 'is'} new`;
    printStatus([`Session ${shortId(id)} has ${plural(messages, 'message')}${news}.`, ...notes].join(' '));
  }
  for (const problem of unreadable) printStatus(`Not imported: ${problem}`);
  if (unreadable.length > 0) process.exitCode = 1;
  else if (imported.length === 0) printStatus('No coding agent on this machine has a session of this project.');
}

const rowOf = ({ id, updatedAt, messages, closedAt, title }: Session): string[] => [
  shortId(id),
  toSeconds(updatedAt),
  String(messages),
  closedAt ? 'closed' : 'open',
  title ?? '',
];

export async function list(options: SessionOptions): Promise<void> {
  const { project, limit, cursor } = options;
  printPage(
    options,
    await withClient(options, ({ sessions }) => sessions.list({ project, limit, cursor })),
    ['SESSION', 'UPDATED', 'MESSAGES', 'STATE', 'TITLE'],
    rowOf,
  );
}

export async function show(options: PageOptions, session: string): Promise<void> {
  const page = await withClient(options, ({ sessions }) =>
    sessions.messages(session, { limit: options.limit ?? 1000, cursor: options.cursor }),
  );
  print(options, page, ({ items }) =>
    items.flatMap((message) => [
      [
        shortMessageId(message),
        speakerOf(message),
        toSeconds(message.createdAt),
        ...(message.trust === 'external' ? ['external'] : []),
      ].join(' · '),
      ...splitLines(message.content).map((line) => `  > ${line}`),
      ...message.toolCalls.map((call) => `  calls ${call.name} ${firstLine(call.arguments.replace(/\s+/g, ' '), 200)}`),
      ...table(
        message.usedSources.map((source) => ['source', describeSource(source)]),
        '  ',
      ),
      '',
    ]),
  );
  if (page.nextCursor) printStatus(`There are more: add --cursor ${page.nextCursor}`);
}

export async function search(
  options: SessionOptions & { session?: string; tools?: boolean },
  words: string[],
): Promise<void> {
  const { session: sessionId, project, tools, limit } = options;
  const matches = await withClient(options, ({ sessions }) =>
    sessions.search(words.join(' '), { sessionId, project, tools, limit }),
  );
  print(options, matches, () =>
    table(
      matches.map((match) => [
        match.score.toFixed(2),
        shortMessageId(match),
        match.createdAt.slice(0, 10),
        speakerOf(match),
        firstLine(match.excerpt.replace(/\s+/g, ' '), 120),
      ]),
    ),
  );
  if (matches.length === 0) printStatus('No message matches.');
}

export async function timeline(options: SessionOptions & { file?: string; all?: boolean }): Promise<void> {
  const { all, project = all ? undefined : '.', file, limit, cursor } = options;
  const page = await withClient(options, ({ sessions }) => sessions.timeline({ project, file, limit, cursor }));
  print(options, page, ({ items }) =>
    items.flatMap((entry) => [
      [toSeconds(entry.endedAt), shortId(entry.id), entry.touched && `${entry.touched} ${file}`, entry.title]
        .filter(Boolean)
        .join(' · '),
      ...summaryLines(entry).map((line) => `  ${line}`),
      '',
    ]),
  );
  if (page.nextCursor) printStatus(`There are more: add --cursor ${page.nextCursor}`);
  if (page.items.length === 0)
    printStatus(
      `No session ${file ? 'touched that file' : 'was found'}. \`docket session import --all\` reads the coding agents' past ones.`,
    );
}

export async function rename(options: GlobalOptions, session: string, title: string): Promise<void> {
  print(options, await withClient(options, ({ sessions }) => sessions.rename(session, title)), (renamed) =>
    table([rowOf(renamed)]),
  );
}

export async function close(options: GlobalOptions, session: string): Promise<void> {
  print(options, await withClient(options, ({ sessions }) => sessions.close(session)), (closed) =>
    table([rowOf(closed)]),
  );
}
