// Hooks only rate the commands in this file. None of them is run.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { githubToken, password } from '../support/credentials.ts';
import { bytesUnder } from '../support/docket.ts';
import { AGENTS } from '../support/hook-events.ts';
import { hooksOf } from '../support/hooks.ts';
import { git, writeFiles } from '../support/scratch.ts';

const { claudeCode, codex, gemini, cursor, opencode } = AGENTS;
const matching = (pattern) => expect.stringMatching(pattern);
const config = 'guard:\n  rules:\n    - { op: shell, tag: irreversible, level: block }\n';
const settings = (secret, retries) => `TOKEN = "${secret}"\nRETRIES = ${retries}\n`;
const files = { '.env': 'GREETING=lantern\n', 'notes.txt': 'GREETING=welcome\n', 'app.py': settings(githubToken(), 1) };

describe.each(Object.values(AGENTS))('$name', (agent) => {
  const { shell, read, write, answers } = agent;

  it('has no opinion on ordinary work, denies forbidden paths and blocked commands, and records each denial', async () => {
    const { before, project, open } = await hooksOf(agent, { files, config });
    const ordinary = [shell('npm test'), shell('git commit -am "Tidy"'), read(join(project, 'notes.txt'))];
    for (const tool of [...ordinary, write(join(project, 'src/new.py'), 'import os\n')])
      expect(await before(tool), JSON.stringify(tool)).toEqual({});

    for (const tool of [read(join(project, '.env')), shell('cat .env'), shell('grep -rh GREETING .')])
      expect(await before(tool)).toEqual(answers.deny(matching(/forbidden path: \S*\.env.*Leave that path out/)));
    expect(await before(shell('git push --force'))).toEqual(
      answers.deny(matching(/history.*Do not try it in another/)),
    );
    const { items } = await (await open()).ledger.list({ type: 'guard.decided' });
    expect(items.map(({ details }) => details.outcome)).toEqual(Array(4).fill('refused'));
  });

  it('masks a result, and restores the secret only into its own file', async () => {
    const { send, before, project, home } = await hooksOf(agent, { files });
    const [path, copy] = [join(project, 'app.py'), join(project, 'copy.py')];
    expect(await send(agent.after(read(path), 'RETRIES = 1\n'))).toEqual({});
    const masked = await send(agent.after(read(path), files['app.py']));
    const [placeholder] = /\[REDACTED:github-token:\w{12}\]/.exec(JSON.stringify(masked));
    expect(masked).toEqual(answers.output(expect.stringContaining(settings(placeholder, 1)), read(path)));
    expect(JSON.stringify(masked)).not.toContain(githubToken());

    expect(await before(write(path, settings(placeholder, 4)))).toEqual(
      answers.input?.(write(path, settings(githubToken(), 4)).tool_input) ?? answers.deny(matching(/Edit around/)),
    );
    expect(await before(write(copy, settings(placeholder, 4)))).toEqual(answers.deny(matching(/edit around/)));
    expect(bytesUnder(home).includes(githubToken())).toBe(false);
  });

  it('denies every call while its config is broken, and only warns on other events', async () => {
    const { send, before, stopOf } = await hooksOf(agent, { config: 'guard: [' });
    const repairAdvice = matching(new RegExp(`config\\.yaml.*docket doctor.*docket setup ${agent.name} --uninstall`));
    expect(await before(shell('ls'))).toEqual(answers.deny(repairAdvice));
    for (const event of [agent.start(), agent.prompt('Hello'), agent.after(shell('ls'), 'a'), stopOf(['Hello'])])
      expect(await send(event)).toEqual(answers.warning(repairAdvice));
  });

  it('denies a call that it cannot read, and ignores an event that it does not know', async () => {
    const { send, before } = await hooksOf(agent);
    expect(await before(shell(7))).toEqual(answers.deny(matching(/no text in its field "command"/)));
    expect(await send({ hook_event_name: 'SomethingNew' })).toEqual({});
  });
});

it.each([claudeCode, cursor])(
  'makes $name ask the user about a risky command, and about discarding work',
  async (agent) => {
    const { before, open } = await hooksOf(agent);
    expect(await before(agent.shell('git push'))).toEqual(
      agent.answers.ask(matching(/confirm_sensitive.*to a server/)),
    );
    expect(await before(agent.shell('git checkout -- .'))).toEqual(agent.answers.ask(matching(/git checkout/)));
    expect((await (await open()).guard.approvals()).items).toEqual([]);
  },
);

it.each([codex, gemini, opencode])('gives $name, which cannot ask, a command that approves one call', async (agent) => {
  const { before, open, home } = await hooksOf(agent);
  const waiting = agent.answers.deny(matching(new RegExp(`docket approvals approve \\w+ --home "${home}"`)));
  const answer = await before(agent.shell('git push'));
  expect(answer).toEqual(waiting);
  // An approval is refused during its first seconds, so the owner's clock is ahead.
  const owner = await open({ clock: () => Date.now() + 5000 });
  await owner.guard.approve(/approve (\w+)/.exec(JSON.stringify(answer))[1]);
  expect(await before(agent.shell('git push origin other'))).toEqual(waiting);
  expect(await before(agent.shell('git push'))).toEqual({});
  expect(await before(agent.shell('git push'))).toEqual(waiting);
  expect(await before(agent.shell('docket approvals approve last'))).toEqual(
    agent.answers.deny(matching(/Do not try/)),
  );
});

it.each([claudeCode, codex, gemini, opencode])(
  "removes a forbidden file's lines from a search in $name",
  async (agent) => {
    const { send, before } = await hooksOf(agent, { files });
    const search = agent.shell('grep -rn GREETING . | head');
    expect(await before(search)).toEqual({});
    const answer = await send(agent.after(search, './.env:1:GREETING=lantern\n./notes.txt:1:GREETING=welcome'));
    expect(answer).toEqual(agent.answers.output(matching(/withheld this line.*\n.*GREETING=welcome/), search));
    expect(JSON.stringify(answer)).not.toContain('lantern');
  },
);

it('denies a search over a forbidden file where its result might not be filtered', async () => {
  const inBackground = {
    tool_name: 'Bash',
    tool_input: { command: 'grep -rn GREETING . | head', run_in_background: true },
  };
  const cases = [
    [cursor, cursor.shell('grep -rn GREETING . | head')],
    [claudeCode, claudeCode.shell('grep -rn GREETING . missing')],
    [claudeCode, inBackground],
  ];
  for (const [agent, search] of cases) {
    const { before } = await hooksOf(agent, { files });
    expect(await before(search)).toEqual(agent.answers.deny(matching(/--exclude/)));
    expect(await before(agent.shell("grep -rn --exclude='.env*' GREETING ."))).toEqual({});
  }
});

it("obeys an inner folder's docket.yaml, wherever the call starts", async () => {
  const { send, before, project } = await hooksOf(claudeCode, { files: { 'hr/docket.yaml': 'localOnly: [pay.csv]' } });
  const denial = claudeCode.answers.deny(matching(/localOnly/));
  expect(await before(claudeCode.read(join(project, 'hr/pay.csv')))).toEqual(denial);
  const fromBeside = { ...claudeCode.before(claudeCode.shell('cat ../hr/pay.csv')), cwd: join(project, 'src') };
  expect(await send(fromBeside)).toEqual(denial);
});

it('lets ordinary calls pass, and still masks, while the store is damaged', async () => {
  const { send, before, home } = await hooksOf(claudeCode);
  const { shell, answers } = claudeCode;
  writeFiles(home, { 'store.db': 'This is no database.'.repeat(100) });
  expect(await before(shell('npm test'))).toEqual({});
  expect(await before(shell('git push'))).toEqual(answers.deny(matching(/guard failed.*store/)));
  expect(await send(claudeCode.after(shell('env'), githubToken()))).toEqual(
    answers.output(matching(/^\[REDACTED:github-token:\w+\]$/), shell('env')),
  );
});

it('applies each edit of a config immediately, and keeps no secret in its cache of rules', async () => {
  const config = `redaction: { values: [${password()}] }\n`;
  const { before, home, project } = await hooksOf(claudeCode, { config, files: { 'docket.yaml': config } });
  const { read, write, answers } = claudeCode;
  const denial = answers.deny(matching(/forbidden path/));
  for (const [folder, name, path] of [
    [home, 'config.yaml', 'a.txt'],
    [project, 'docket.yaml', 'b.txt'],
  ]) {
    expect(await before(read(path))).toEqual({});
    writeFiles(folder, { [name]: `${config}forbidden: [${path}]\n` });
    expect(await before(read(path))).toEqual(denial);
  }
  const cache = join(home, 'cache/rules');
  expect(String(bytesUnder(cache))).toContain('b.txt');
  expect(String(bytesUnder(cache))).not.toContain(password());
  expect(await before(write(join(cache, 'forged.json'), '{}'))).toEqual(denial);
  writeFiles(cache, Object.fromEntries(readdirSync(cache).map((name) => [name, '{"stamp'])));
  expect([await before(read('a.txt')), await before(read('c.txt'))]).toEqual([denial, {}]);
});

describe('in a project with a .env', () => {
  const { shell } = claudeCode;
  const withEnv = {
    ...files,
    '.gitignore': '.env\ndist/\nnode_modules\nout/\nvendor/\n',
    ...Object.fromEntries(
      [
        '.env.example',
        'api/.env.example',
        'dist/a.js',
        'node_modules/a/a.js',
        'out/.env',
        'vendor/a.js',
        'src/index.js',
      ].map((path) => [path, '']),
    ),
  };

  it.each([
    [
      undefined,
      [
        'grep -rl "GREETING" .',
        'grep -rn "TODO" .',
        'grep -rniE "todo|fix.*me" . --include=* 2>/dev/null',
        'node --env-file=.env src/index.js',
        'bun --env-file .env run dev',
        'cp api/.env.example api/.env',
        'cp -n .env.example .env',
        'rm -rf dist && bun run build',
        'rm -rf node_modules',
        `curl -X POST localhost:3000/api -d '{}'`,
      ],
    ],
    [
      'ask',
      [
        'cp .env.example .env',
        'rm -rf src',
        'rm -rf out',
        'rm -rf vendor',
        'rm -rf dist src',
        'mv src dist && rm -rf dist',
        `curl -X POST localhost.example.com/api -d '{}'`,
        `curl -x example.com localhost:3000 -d '{}'`,
        `curl localhost:3000 -d ${githubToken()}`,
      ],
    ],
    [
      'deny',
      [
        'grep -rn lantern .',
        'grep -rni greeting .',
        'grep -rn "TODO\\|lan.ern" .',
        'grep -rnE "lanterns?" .',
        'grep -rnv TODO .',
        'grep -r -e -l -e GREETING .',
        'grep -rl GREETING . | xargs cat',
        'node --env-file=.env -p process.env',
        'echo "console.log(process.env)" | node --env-file=.env',
        'echo "console.log(process.env)" > a.js; node --env-file=.env a.js',
        'cp notes.txt .env',
        'curl localhost:3000 -d @.env',
      ],
    ],
  ])('answers these commands with the decision %s', async (decision, commands) => {
    const { before, project } = await hooksOf(claudeCode, { files: withEnv });
    git(project, 'add', '-f', 'vendor/a.js');
    for (const command of commands)
      expect.soft((await before(shell(command))).hookSpecificOutput?.permissionDecision, command).toBe(decision);
  });

  it('does not withhold the output of a program that loaded the .env', async () => {
    const { send } = await hooksOf(claudeCode, { files: withEnv });
    expect(await send(claudeCode.after(shell('node --env-file=.env src/index.js'), 'Listening'))).toEqual({});
  });
});

it.each([codex, gemini])('claims nothing about success when it masks a result in $name', async (agent) => {
  const { send } = await hooksOf(agent);
  const { reason } = await send(agent.after(agent.shell('npm test'), `${githubToken()}\nExit Code: 3`));
  expect(reason).toMatch(/does not say whether the call succeeded.*Exit Code: 3/s);
  expect(reason).not.toMatch(/no error/);
});

it('gives only the reasons that made it ask', async () => {
  const { before } = await hooksOf(claudeCode);
  const answer = await before(claudeCode.shell('npm test && git reset --hard'));
  expect(answer).toEqual(
    claudeCode.answers.ask(matching(/^Docket rates this call as \w+\. git reset [^.]*discard[^.]*\.$/)),
  );
});
