import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, resolve } from 'node:path';
import { createKey, keysApi, SIGN_IN_LIFETIME } from '../../../access/index.ts';
import { callerFactory, isLoopback, isoTime } from '../../../base/index.ts';
import type { Core } from '../../../core.ts';
import type { RunningServer } from '../../http/listen.ts';
import type { Log } from '../../http/observation.ts';
import { startServer } from '../../http/server.ts';
import { ThreadPool } from '../../http/threads/pool.ts';
import { storeSelectionOf, withCore } from '../client.ts';
import { interruptibly } from '../interrupt.ts';
import { type GlobalOptions, printStatus } from '../output.ts';

export interface ServerOptions extends GlobalOptions {
  port: number;
}

export interface ConsoleOptions extends ServerOptions {
  open: boolean;
  project?: string;
}

export const logLine: Log = (line) => process.stderr.write(`${JSON.stringify(line)}\n`);

/** Prints the server's address as one line on stdout, where a script can wait for it. */
export function announce({ json }: GlobalOptions, url: string, line: string): void {
  process.stdout.write(`${json ? JSON.stringify({ url }) : line}\n`);
}

/** Runs a server until Ctrl-C or SIGTERM, and then waits for running requests to finish. */
export function untilStopped(
  start: () => Promise<RunningServer>,
  backgroundWork?: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  return interruptibly(async (signal) => {
    const stopped = once(signal, 'abort');
    const server = await start();
    await Promise.all([stopped.then(server.close), backgroundWork?.(signal)]);
  });
}

export async function serve(options: ServerOptions & { host?: string; jobs: boolean; threads: number }): Promise<void> {
  await withCore(options, { isServer: true }, (core) => {
    const log = (line: object) => logLine({ time: isoTime(core.ledger.clock()), ...line });
    const { config, folders } = core;
    const { database, keys } = storeSelectionOf(options);
    const threads = new ThreadPool({ config, folders, database, keys }, options.threads, log);
    const start = async () => {
      await threads.start();
      const server = await startServer(core, options, logLine, threads);
      if (options.host && !isLoopback(options.host))
        log({ warning: 'This is plain HTTP. Put a proxy with TLS in front of it.' });
      announce(options, server.url, `Listening on ${server.url}`);
      return server;
    };
    return untilStopped(start, options.jobs ? (signal) => threads.runJobs(signal) : undefined).finally(() =>
      threads.close(),
    );
  });
}

export async function ui(options: ConsoleOptions): Promise<void> {
  const path = resolve(options.project ?? '.');
  const config = {
    server: { projects: { [basename(path) || 'project']: { path, profiles: [storeSelectionOf(options).profile] } } },
  };
  await withCore(options, { isServer: true, config }, (core) => serveConsole(core, options));
}

export async function serveConsole(core: Core, options: ConsoleOptions): Promise<void> {
  const owner = callerFactory({ profile: storeSelectionOf(options).profile, role: 'owner', surface: 'cli' })();
  const { id, key } = await core.ledger.write(owner, (journal) =>
    createKey(journal, { role: 'owner', name: 'owner', expiresAt: journal.now + SIGN_IN_LIFETIME }, true),
  );
  await untilStopped(async () => {
    const server = await startServer(core, { port: options.port }, (line) => line.cause && logLine(line));
    // The key is in the URL's fragment, so that it appears in no request line or log.
    const link = `${server.url}/#key=${key}`;
    announce(options, link, `The console is at ${link}`);
    printStatus('The link works once. Stop with Ctrl-C.');
    if (options.open && process.stdout.isTTY) openBrowser(link);
    return server;
  }).finally(() => keysApi(core.runAs(owner)).revoke(id));
}

function openBrowser(link: string): void {
  const openers: Partial<Record<NodeJS.Platform, string[]>> = {
    darwin: ['open'],
    win32: ['rundll32', 'url.dll,FileProtocolHandler'],
  };
  const [command = 'xdg-open', ...args] = openers[process.platform] ?? [];
  // Failure is ignored, because the link has already been printed.
  spawn(command, [...args, link], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
