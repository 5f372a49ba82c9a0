import { expect, test } from 'vitest';
import { setUp } from './support/docket.ts';
import { failure, found, remember } from './support/memory.ts';
import { folderWith } from './support/scratch.ts';
import { scriptedEndpoint } from './support/semantic.ts';
import { assistant, converse, user } from './support/sessions.ts';

const OPEN = { privacy: 'remote_allowed' };

test("a task keeps the policy of its session's project, whichever project it names", async () => {
  const { owner } = await setUp({ config: OPEN });
  const project = folderWith({ 'docket.yaml': 'privacy: local_only\nredaction: { values: [Bluefalcon] }' });
  const sessionId = await converse(owner, [user('The Bluefalcon merger closes in May')], { project });
  for (const named of [undefined, folderWith({ 'a.ts': '1' })]) {
    const { privacy, text } = await owner.context.build({ summary: 'merger', sessionId, project: named });
    expect([privacy, text]).toEqual(['local_only', expect.stringMatching(/The \[REDACTED.* merger/)]);
  }
  const elsewhere = await converse(owner, [user('Hello')], { project: 'a project of another machine' });
  expect((await owner.context.build({ summary: 'merger', sessionId: elsewhere })).privacy).toBe('remote_allowed');
});

test("a search keeps the policy of each item's project at a remote endpoint", async () => {
  const { retrieval, sent } = await scriptedEndpoint({ remote: true });
  const { owner } = await setUp({ config: { ...OPEN, retrieval } });
  const namespaceWith = (policy) => ({ namespace: `project:${folderWith({ 'docket.yaml': policy })}` });
  await remember(owner, 'The price is secret', namespaceWith('privacy: local_only'));
  await remember(owner, 'Bluefalcon has a price', namespaceWith('redaction: { values: [Bluefalcon] }'));
  expect(await found(owner, 'price')).toHaveLength(2);
  expect(sent()).toEqual(['price', expect.stringMatching(/^\[REDACTED.* has a price$/)]);
});

test('truncating a long text never leaves part of a value that the project masks', async () => {
  const { retrieval, sent } = await scriptedEndpoint();
  const { owner } = await setUp({ config: { retrieval } });
  const value = 'correct horse battery staple';
  const project = folderWith({ 'docket.yaml': `redaction: { values: [${value}] }` });
  const long = Array.from({ length: 200 }, (_, at) => `${at % 50 ? 'and' : 'vault'} ${value}`).join(' ');
  await remember(owner, `Note ${long}`);
  await converse(owner, [user(`${long} as it was said`), assistant('Fine')], { project });
  const sessionId = await converse(owner, [user(`Again ${long}`)], { project });
  const { text, parts } = await owner.context.build({ summary: 'vault', project, sessionId, maxTokens: 6000 });
  expect(parts.map(({ section }) => section)).toEqual(expect.arrayContaining(['memory', 'recalled', 'recent']));
  expect(`${text} ${sent()}`).not.toMatch(/correct|horse|battery|staple/);
});

test('memory is not made from a localOnly message', async () => {
  const { owner } = await setUp({ config: { localOnly: ['hr/'] } });
  const project = folderWith({ 'hr/pay.md': 'The salary is high' });
  const { id } = await owner.context.build({ summary: 'salary', project, local: true });
  const session = await converse(owner, [assistant('It is high', { usedSources: [{ type: 'packet', id }] })]);
  await expect(remember(owner, 'High pay', { derivedFrom: [`${session}:1`] })).rejects.toMatchObject(
    failure('forbidden', 'localOnly'),
  );
});
