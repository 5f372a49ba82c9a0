import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { password } from '../support/credentials.ts';
import { bytesUnder, cliIn, pathsOf, setUp } from '../support/docket.ts';
import { commitAll, folderWith, git, repositoryWith, scratch, writeFiles } from '../support/scratch.ts';

test('a URL is cloned shallowly, refreshed, and served from the cache when the fetch fails', async () => {
  const { owner } = await setUp();
  const origin = repositoryWith({ 'old.ts': 'export const old = 1;\n' });
  git(origin, 'tag', '-a', 'v1', '-m', 'First');
  const url = pathToFileURL(origin).href;
  const build = (project = url) => owner.context.build({ project, all: true });
  expect(pathsOf(await build())).toEqual(['old.ts']);

  rmSync(join(origin, 'old.ts'));
  commitAll(writeFiles(origin, { 'new.ts': 'export const fresh = 2;\n' }));
  const refreshed = await build();
  expect(pathsOf(refreshed)).toEqual(['new.ts']);
  expect(git(refreshed.task.project, 'rev-list', '--count', 'HEAD').trim()).toBe('1');
  expect(pathsOf(await build(`${url}#v1`))).toEqual(['old.ts']);
  for (const ref of ['v2', 'a'.repeat(40)]) {
    await expect(build(`${url}#${ref}`)).rejects.toMatchObject({
      message: `${url} has no branch, tag or commit "${ref}"`,
      hint: expect.not.stringContaining('ssh'),
    });
  }

  rmSync(origin, { recursive: true });
  const cached = await build();
  expect(cached.hash).toBe(refreshed.hash);
  expect(cached.receipt.notes.join()).toContain('the cached copy');
  await expect(build(`${url}-gone`)).rejects.toMatchObject({ code: 'not_found' });
});

test('submodules are not cloned', async () => {
  const { owner } = await setUp();
  const origin = repositoryWith({ 'a.ts': 'export const a = 1;\n' });
  git(origin, '-c', 'protocol.file.allow=always', 'submodule', 'add', repositoryWith({ 'b.ts': 'b\n' }), 'inner');
  const packet = await owner.context.build({ project: pathToFileURL(commitAll(origin)).href, all: true });
  expect(pathsOf(packet)).toEqual(['.gitmodules', 'a.ts']);
});

test('only the owner can clone, and only through a known transport', async () => {
  const { docket, owner, agent, home } = await setUp();
  const project = pathToFileURL(repositoryWith({ 'a.ts': 'a\n' })).href;
  const others = [{ role: 'system' }, { role: 'owner', surface: 'mcp' }].map((as) =>
    docket.as({ profile: 'ana', ...as }),
  );
  for (const client of [agent, ...others]) {
    await expect(client.context.build({ project, all: true })).rejects.toMatchObject({ code: 'forbidden' });
  }
  for (const url of ['ext::true', 'fd::0', 'ssh://-V/x', '-V@localhost:x', 'git@localhost:-x', `${project}#--all`]) {
    await expect(owner.context.build({ project: url, all: true })).rejects.toMatchObject({ code: 'invalid_input' });
  }
  expect(existsSync(join(home, 'cache', 'clones'))).toBe(false);
});

/** Serves a repository over git's smart HTTP protocol, to those who have the password. */
async function serve(repository, secret) {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`ana:${secret}`)}`) {
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    }
    const isListing = request.method === 'GET';
    const args = ['upload-pack', '--stateless-rpc', ...(isListing ? ['--advertise-refs'] : []), repository];
    const output = execFileSync('git', args, {
      input: await buffer(request),
      env: { ...process.env, GIT_PROTOCOL: 'version=2' },
    });
    response.writeHead(200, {
      'content-type': `application/x-git-upload-pack-${isListing ? 'advertisement' : 'result'}`,
    });
    response.end(output);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}/shop.git`;
}

test('credentials in a URL are used, and are neither stored nor printed', async () => {
  const [secret, wrong] = [password('right'), password('wrong')];
  const address = await serve(repositoryWith({ 'a.ts': 'export const a = 1;\n' }), secret);
  const docket = cliIn(scratch());
  const HOME = folderWith({ '.gitconfig': '[credential]\n\thelper = store\n' });
  const run = (user) =>
    docket(['context', '--all', '--json', '--project', `http://${user}${address}`], { env: { HOME } });
  const results = [await run(''), await run(`ana:${wrong}@`), await run(`ana:${secret}@`)];
  expect(results.map(({ code }) => code)).toEqual([2, 2, 0]);
  expect(pathsOf(JSON.parse(results[2].stdout))).toEqual(['a.ts']);
  for (const word of [secret, wrong]) {
    expect(JSON.stringify(results)).not.toContain(word);
    expect(bytesUnder(docket.home).includes(word) || bytesUnder(HOME).includes(word)).toBe(false);
  }
  expect(readdirSync(join(docket.home, 'cache', 'clones'))).toHaveLength(1);
}, 60_000);
