// Sets Docket up as a coding agent would, from the entry that `docket setup` prints, and calls one tool:
//   node examples/mcp-client.mjs ~/code/app "cookies with an empty value are dropped"
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { home } from './scratch-home.mjs';

const [project, task] = process.argv.slice(2);
const docket = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const { entry } = JSON.parse(
  execFileSync(process.execPath, [docket, 'setup', 'cursor', '--project', project, '--home', home, '--json']),
);

const client = new Client({ name: 'example', version: '1' });
await client.connect(new StdioClientTransport(JSON.parse(entry).mcpServers.docket));
const { content } = await client.callTool({ name: 'build_context', arguments: { task } });
console.log(content[0].text);
await client.close();
