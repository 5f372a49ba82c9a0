import { readdirSync, readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, it } from 'vitest';
import { createProgram } from '../src/surfaces/cli/program.ts';
import { CLI } from './support/docket.ts';
import { scratch } from './support/scratch.ts';
import { clientOf, serving } from './support/server.ts';

// A line may be added to the snapshot (npm test -- -u). One that a release had may never go or change.

const fieldsOf = ({ properties = {}, required = [] } = {}) =>
  Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`));

function commandsOf(command, path = []) {
  const name = [...path, command.name()];
  const parameters = command.registeredArguments.map((one) => (one.required ? `<${one.name()}>` : `[${one.name()}]`));
  return [
    ['command', ...name, ...parameters].join(' '),
    ...command.options.map(({ flags }) => `flag ${name.join(' ')} ${flags}`),
    ...command.commands.flatMap((inner) => commandsOf(inner, name)),
  ];
}

const exportsOf = (entry) =>
  [...readFileSync(`dist/${entry}.d.ts`, 'utf8').matchAll(/^export \{(.*)\};$/gm)].flatMap(([, names]) =>
    names.split(',').map((name) => `export ${entry} ${name.trim().split(' ').at(-1)}`),
  );

async function toolsOf() {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', '--no-project', '--home', scratch()] }),
  );
  const { tools } = await client.listTools().finally(() => client.close());
  return tools.flatMap(({ name, inputSchema }) => [
    `mcp ${name}`,
    ...fieldsOf(inputSchema).map((field) => `mcp ${name} ${field}`),
  ]);
}

it('the exports, methods, commands, flags, routes and MCP tools are those of the snapshot', async () => {
  const { url, owner } = await serving();
  const { paths } = (await clientOf(url)('GET /openapi.json')).body;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { parameters = [], requestBody }]) => {
      const fields = [
        ...parameters.filter((one) => one.in === 'query').map(({ name, required }) => (required ? name : `${name}?`)),
        ...fieldsOf(requestBody?.content['application/json'].schema),
      ];
      return ['', ...fields].map((field) => `route ${method.toUpperCase()} ${path} ${field}`.trim());
    }),
  );
  const methods = Object.entries(owner).flatMap(([group, api]) =>
    Object.keys(api).map((name) => `method ${group}.${name}`),
  );
  const lines = [
    ...exportsOf('index'),
    ...exportsOf('ai-sdk'),
    ...methods,
    ...commandsOf(createProgram(false)),
    ...routes,
    ...(await toolsOf()),
  ];
  await expect(`${lines.sort().join('\n')}\n`).toMatchFileSnapshot('fixtures/public-api.txt');
});

it('the published types import only dependencies that bring their own types', () => {
  const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const typed = Object.keys(dependencies).filter((name) => !devDependencies[`@types/${name}`]);
  const imported = readdirSync('dist', { recursive: true })
    .filter((path) => path.endsWith('.d.ts'))
    .flatMap((path) => [...readFileSync(`dist/${path}`, 'utf8').matchAll(/^import .*"((?:@[\w-]+\/)?[\w-]+)["/]/gm)])
    .map(([, name]) => name);
  expect(imported).toContain('zod');
  expect(imported.filter((name) => !typed.includes(name))).toEqual([]);
});
