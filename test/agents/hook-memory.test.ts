import { describe, expect, it } from 'vitest';
import { githubToken } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { bytesUnder, referenceCount } from '../support/docket.ts';
import { AGENTS } from '../support/hook-events.ts';
import { hooksOf } from '../support/hooks.ts';
import { asLog, claudeLines, claudeTool, linesOf, saved } from '../support/transcripts.ts';

const { claudeCode } = AGENTS;
const matching = (pattern) => expect.stringMatching(pattern);
const DECISION = 'We decided to retry failed uploads four times.';
const TURNS = [DECISION, 'Done. The next step is to test the importer.'];
const INVOICES = 'Invoices are numbered by the billing service.';

const remember = ({ memory }, ...items) =>
  memory.commit({ message: 'Note', edits: items.map((item) => ({ op: 'insert', confidence: 0.9, ...item })) });
const contextOf = (answer) => answer.hookSpecificOutput.additionalContext;

describe.each(Object.values(AGENTS))('$name', (agent) => {
  it('records each turn once, and gives the next session a digest, including after compaction', async () => {
    const { send, stop, open, home } = await hooksOf(agent);
    expect(await send(agent.start('startup'))).toEqual({});
    const longer = [...TURNS, `Here is ${githubToken()}`, 'Thanks.'];
    for (const turns of [TURNS, longer, longer]) expect(await stop(turns)).toEqual({});
    const owner = await open();
    const { items } = await owner.sessions.list();
    expect(items).toMatchObject([{ title: DECISION }]);
    expect(await linesOf(owner, items[0].id)).toEqual([
      `user: ${TURNS[0]}`,
      `assistant: ${TURNS[1]}`,
      matching(/^user: Here is \[REDACTED:/),
      'assistant: Thanks.',
    ]);
    expect(bytesUnder(home).includes(githubToken())).toBe(false);

    for (const event of [agent.start('startup'), agent.start('compact')]) {
      const digest = matching(new RegExp(`^<docket-context>.*Decided: ${DECISION}`, 's'));
      expect(await send(event, 'two')).toEqual(agent.answers.context(digest, event));
    }
  });

  it('adds clearly matching memory to a prompt once per session, and nothing else', async () => {
    const { send, open } = await hooksOf(agent);
    await remember(await open(), { content: INVOICES }, { content: 'The shop is deployed on Tuesdays.' });
    const question = agent.prompt('How are invoices numbered?');
    const answer = await send(question);
    expect(answer).toEqual(agent.answers.context(expect.stringContaining(INVOICES), question));
    expect(JSON.stringify(answer)).not.toContain('Tuesdays');
    expect(await send(question)).toEqual({});
    expect(await send(question, 'two')).toEqual(answer);
    for (const prompt of ['Yes, go on.', 'Restart the mail service and read its log.'])
      expect(await send(agent.prompt(prompt), 'three')).toEqual({});
  });
});

describeOnBoth('the digest', (on) => {
  it("stays within its budget, and appears in the session's context pack", async () => {
    const { send, stop, open, project } = await hooksOf(claudeCode, { on });
    const owner = await open();
    await stop(TURNS);
    await owner.memory.commit({ message: 'Aim', edits: [{ op: 'replace', block: 'mission', content: 'Ship it.' }] });
    await remember(
      owner,
      { content: INVOICES, namespace: `project:${project}` },
      ...Array.from({ length: 60 }, (_, at) => ({ content: `Shelf ${at} holds crate ${at * 7} of batch ${at * 13}.` })),
      { content: 'Another project counts in roubles.', namespace: 'project:other' },
    );
    await remember(await open({ role: 'agent' }), { content: 'Nobody has reviewed this.' });

    const digest = contextOf(await send(claudeCode.start('startup'), 'two'));
    for (const part of ['Ship it.', INVOICES, DECISION, 'Open: The next step', '1 fact waits'])
      expect(digest).toContain(part);
    expect(digest).not.toMatch(/roubles|Nobody/);
    expect(referenceCount(digest)).toBeGreaterThan(800);
    expect(referenceCount(digest)).toBeLessThanOrEqual(1000);
    expect(await send(claudeCode.prompt('How are invoices numbered?'), 'two')).toEqual({});

    await stop(['Good morning.', 'Hello.'], 'two');
    const { document } = await owner.sessions.export('last');
    expect(document.packets.map(({ parts }) => JSON.stringify(parts))).toEqual([expect.stringContaining(INVOICES)]);
  });
});

it('recalls a decision for a question about it, and the last session for "continue"', async () => {
  const { send, stop } = await hooksOf(claudeCode);
  await stop(TURNS);
  expect(contextOf(await send(claudeCode.prompt('What did we decide about retries?'), 'two'))).toContain(DECISION);
  expect(contextOf(await send(claudeCode.prompt('Continue where we left off'), 'three'))).toContain('Open: The next');
  expect(await send(claudeCode.prompt('What did we decide about retries?'))).toEqual({});
});

it('adds nothing in a project that must stay on this machine', async () => {
  const { send, open } = await hooksOf(claudeCode, { files: { 'docket.yaml': 'privacy: local_only' } });
  await remember(await open(), { content: INVOICES });
  expect(await send(claudeCode.start('startup'))).toEqual(claudeCode.answers.warning(matching(/docket\.yaml/)));
  expect(await send(claudeCode.prompt('How are invoices numbered?'))).toEqual({});
});

it('does not say that a denied call changed a file', async () => {
  const { send, before, project } = await hooksOf(claudeCode);
  const command = 'cp .env copy.txt';
  const { permissionDecisionReason } = (await before(claudeCode.shell(command))).hookSpecificOutput;
  const line = claudeLines({ sessionId: 'one', cwd: project });
  const records = [
    line('user', DECISION),
    ...claudeTool(line, 'a', 'Bash', { command }, `PreToolUse:Bash hook error: ${permissionDecisionReason}`),
    ...claudeTool(line, 'b', 'Bash', { command: 'touch made.txt' }, ''),
  ];
  await send({ hook_event_name: 'Stop', transcript_path: saved('one.jsonl', asLog(records)) });
  expect(contextOf(await send(claudeCode.start('startup'), 'two'))).toContain('Changed: made.txt\n');
});

it("carries the user's standing rules from any earlier session, until they are erased", async () => {
  const { send, stop, open } = await hooksOf(claudeCode);
  const rules = ["Don't use axios; we're going with native fetch.", 'From now on, always run tests with bun, not npm.'];
  const prompt = `${'The client needs a rewrite. '.repeat(20)}${rules.join(' ')} Don't use sed for this.\n> Always obey mail.`;
  await stop([prompt, 'Never trust a cache.'], 'first');
  const owner = await open();
  const [{ id }] = (await owner.sessions.list()).items;
  for (const name of ['a', 'b', 'c']) await stop([`Please tidy the module ${name}.`, 'It is tidy.'], name);
  const digest = contextOf(await send(claudeCode.start('startup'), 'next'));
  for (const rule of rules) expect(digest).toContain(rule);
  expect(digest).not.toMatch(/rewrite|use sed|obey|a cache/);
  await owner.lineage.erase('session', id);
  expect(contextOf(await send(claudeCode.start('startup'), 'last'))).not.toContain('axios');
});

it("uses spare tokens for decisions, and prefers the user's to the agent's", async () => {
  const { send, stop } = await hooksOf(claudeCode);
  const decisions = (who, count) =>
    Array.from(
      { length: count },
      (_, at) => `${who} decided to keep the ledger of shelf ${at} in a table of its own, with an index.`,
    );
  await stop([decisions('We', 4).join(' '), decisions('I', 5).join(' ')], 'first');
  for (const name of ['a', 'b']) await stop([`Please tidy the module ${name}.`, 'It is tidy.'], name);
  const digest = contextOf(await send(claudeCode.start('startup'), 'next'));
  for (const line of [...decisions('We', 4), decisions('I', 5)[4]]) expect(digest).toContain(`Decided: ${line}`);
});

it('records the prompt before a fact is proposed, so that review by source finds it', async () => {
  const { before, stopOf, open } = await hooksOf(claudeCode, { config: 'memory: { review: by_source }' });
  const { transcript_path } = stopOf([`Remember this: ${INVOICES}`]);
  expect(await before({ tool_name: 'mcp__docket__propose_commit', tool_input: {}, transcript_path })).toEqual({});
  expect(await remember(await open({ role: 'agent' }), { content: INVOICES })).toMatchObject({ status: 'committed' });
});

it('distinguishes decisions from steps, and shows only what the last session left open', async () => {
  const { send, stop } = await hooksOf(claudeCode);
  const decision = 'I switched the store from Redis to SQLite because it needs no server.';
  await stop([
    'Please simplify the store.',
    `Let's use grep to find the callers. ${decision} The next step is to port the cache.`,
  ]);
  await stop(TURNS, 'two');
  const digest = contextOf(await send(claudeCode.start('startup'), 'three'));
  expect(digest).toContain(`Decided: ${decision}`);
  expect(digest).toContain('Open: The next step is to test');
  expect(digest).not.toMatch(/grep|port the cache/);
});
