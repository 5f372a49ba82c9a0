import { type Command, InvalidArgumentError, Option } from 'commander';
import { define, handledBy, paged, subcommandsOf, wholeNumber } from './define.ts';

const serving = () => import('../handlers/serve.ts');
const demo = () => import('../handlers/demo.ts');
const mcp = () => import('../handlers/mcp.ts');
const keys = () => import('../handlers/keys.ts');
const store = () => import('../handlers/store.ts');

function port(text: string): number {
  if (wholeNumber(text) > 65_535) throw new InvalidArgumentError('It must be at most 65535.');
  return wholeNumber(text);
}

function threadCount(text: string): number {
  if (wholeNumber(text) > 64) throw new InvalidArgumentError('It must be at most 64.');
  return wholeNumber(text);
}

const onPort = (command: Command, defaultPort: number): Command =>
  command.option('--port <n>', 'the port; 0 picks a free one', port, defaultPort);

const asConsole = (command: Command): Command => onPort(command, 0).option('--no-open', 'only print the link');

export function addServerCommands(program: Command): void {
  onPort(
    define(program, 'serve', 'Serve the HTTP API, MCP, the gateway and the console, and run jobs', [
      'docket serve --port 7433',
      'DOCKET_DATABASE_URL=postgres://… docket serve --host 0.0.0.0',
    ]),
    7433,
  )
    .option('--host <address>', 'where to listen (default: 127.0.0.1)')
    .option('--threads <n>', 'spread requests over this many worker threads, by profile', threadCount, 0)
    .option('--no-jobs', 'leave jobs and the webhook to another process')
    .action(handledBy(serving, 'serve'));

  onPort(
    define(program, 'gateway', "Redact and record an existing agent's model calls; point its base URL here", [
      'docket gateway --upstream https://llm.example',
      'docket gateway --upstream http://127.0.0.1:11434 --observe',
    ]),
    7434,
  )
    .requiredOption('--upstream <url>', "the provider's address, to which each request's path is appended")
    .option('--project <dir>', 'the project whose docket.yaml applies (default: the current folder, if it is one)')
    .option('--max-tokens <n>', 'refuse larger requests, as too long for the context', wholeNumber)
    .option('--memory', "add blocks and recalled memory at each session's start")
    .option('--compact', 'shorten a long history to fit --max-tokens, instead of refusing it')
    .option('--observe', 'change and refuse nothing, and report what would be masked')
    .option('--metadata-only', 'keep hashes, counts and usage, and no text')
    .option('--agent <name>', 'the actor on the ledger', 'gateway')
    .action(handledBy(() => import('../handlers/gateway.ts'), 'gateway'));

  asConsole(define(program, 'ui', 'Open the console on this project, signed in by a one-time link', ['docket ui']))
    .option('--project <dir>', 'the project to build packets from (default: the current folder)')
    .action(handledBy(serving, 'ui'));

  asConsole(define(program, 'demo', 'Open the console on made-up data, with no model', ['docket demo'])).action(
    handledBy(demo, 'demo'),
  );

  define(program, 'mcp', 'Serve a coding agent over MCP, on stdin and stdout', ['docket mcp --project ~/code/app'])
    .option('--project <dir>', "the project's folder (default: the current one)")
    .option('--no-project', 'offer only memory')
    .option('--agent <name>', 'the actor on the ledger', 'mcp')
    .action(handledBy(mcp, 'serveStdio'));

  const key = subcommandsOf(
    define(program, 'keys', 'Create and revoke keys for the HTTP API', [
      'docket keys create --profile ana --role agent',
    ]),
    'list',
  );
  key(
    'create',
    'Create a key and print it once',
    'create --profile ana --role agent',
    'create --role agent --prefix app/ --name shop',
    'create --role auditor --expires 2031-01-01',
  )
    .addOption(
      new Option('--role <role>', "the key's role")
        .choices(['owner', 'system', 'agent', 'auditor'])
        .makeOptionMandatory(),
    )
    .option('--name <name>', 'the actor on the ledger')
    .option('--prefix <start>', 'allow every profile with this name prefix')
    .option('--expires <time>', 'when it stops working')
    .action(handledBy(keys, 'create'));
  paged(key('list', "List this profile's keys", 'list')).action(handledBy(keys, 'list'));
  key(
    'revoke <key>',
    'Revoke a key, given whole or by its id',
    'revoke 3f9a1c --profile ana',
    'revoke "$LEAKED_KEY"',
  ).action(handledBy(keys, 'revoke'));

  const stores = subcommandsOf(
    define(program, 'store', 'Back up, move or distribute the store, or change its keys', [
      'docket store backup ~/backups/docket',
    ]),
  );
  stores(
    'backup <dir>',
    'Copy a SQLite store and its keys into a new folder, while it is in use',
    'backup ~/backups/docket',
  ).action(handledBy(store, 'backup'));
  stores(
    'copy',
    'Copy a SQLite store into an empty PostgreSQL database, and verify it there',
    'copy --to postgres://docket@db.example/docket',
  )
    .requiredOption('--to <url>', 'the database; - reads it from stdin')
    .action(handledBy(store, 'copy'));
  stores(
    'distribute',
    'Spread a PostgreSQL store over the workers of a Citus cluster, by profile',
    'distribute --shards 64',
  )
    .option('--shards <n>', "the number of shards (default: the server's citus.shard_count)", wholeNumber)
    .action(handledBy(store, 'distribute'));
  stores('rotate-keys', 'Replace the root key and the signing key; earlier signatures still verify', 'rotate-keys')
    .option('--output <file>', 'write the new keys to this file and keep keys.json, for use with DOCKET_KEYS')
    .action(handledBy(store, 'rotate'));
}
