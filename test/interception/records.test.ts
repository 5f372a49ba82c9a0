import { expect, it } from 'vitest';
import { githubToken } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { cliIn, setUp } from '../support/docket.ts';
import { afterReading, gatewayTo } from '../support/gateway.ts';
import { scriptedModel } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { clientOf, startCommand } from '../support/server.ts';
import { user } from '../support/sessions.ts';

const CHAT = '/v1/chat/completions';

describeOnBoth('receipts and statistics', (on) => {
  it.each([false, true])(
    'distinguish what was masked and withheld from what only would have been (observe: %s)',
    async (observe) => {
      const { post, owner } = await gatewayTo(['Hi'], { on, config: { gateway: { observe } } });
      await post(CHAT, { messages: [...afterReading('.env', 'A=1').messages, user(githubToken())] });
      const { receipt, policy } = await owner.context.get('last');
      const secrets = [{ kind: 'github-token', count: 1 }];
      const parts = [{ part: 'result', path: '.env', reason: 'forbidden', count: 1 }];
      expect(receipt).toMatchObject(
        observe
          ? { redactions: [], wouldMask: secrets, wouldWithhold: parts }
          : { redactions: secrets, withheld: parts },
      );
      const [applied, observed] = [Number(!observe), Number(observe)];
      expect(policy.redactions).toBe(applied);
      expect(await owner.lineage.stats()).toMatchObject({
        totals: { redactions: applied, withheld: applied, wouldMask: observed, wouldWithhold: observed },
        withheldFiles: [{ path: '.env', wentOut: observe, packets: 1 }],
      });
    },
  );
});

it('reports on the command line that a secret was sent in observe mode', async () => {
  const docket = cliIn(scratch());
  const { post } = await gatewayTo(['Hi'], { home: docket.home, config: { gateway: { observe: true } } });
  await post(CHAT, { messages: [...afterReading('.env', 'A=1').messages, user(githubToken())] });
  const outputOf = async (...args) => (await docket([...args, '--profile', 'ana'])).stdout;
  expect(await outputOf('packet', 'show', 'last', '--receipt')).toMatch(
    /1 secret sent in clear[\s\S]*would be withheld\s+\.env/,
  );
  expect(await outputOf('stats')).toMatch(/1 secret went out in clear[\s\S]*\.env +forbidden +sent in 1 request/);
});

it('keeps a conversation whose client clears old tool results in one session, at under twice the size', async () => {
  const sizeOfTalk = async (kept) => {
    const { post, owner, sql } = await gatewayTo((_, count) => ({ calls: [[`Step${count}`, {}]] }));
    const messages = [user('Go through the files')];
    for (let turn = 0; turn < 100; turn++) {
      const { message } = (await post(CHAT, { messages })).body.choices[0];
      const content = Array.from({ length: 100 }, (_, line) => `row ${(turn * 7919 + line * 104_729) % 99_991}`).join(
        '\n',
      );
      messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content });
      for (const old of messages.filter(({ role }) => role === 'tool').slice(0, -kept)) old.content = '[cleared]';
    }
    expect((await owner.sessions.list()).items).toMatchObject([{ messages: 200 }]);
    expect((await owner.context.get('last')).text.split('[cleared]')).toHaveLength(Math.max(1, 100 - kept));
    expect((await owner.ledger.verify()).ok).toBe(true);
    return (await sql('select page_count * page_size as bytes from pragma_page_count, pragma_page_size'))[0].bytes;
  };
  expect((await sizeOfTalk(5)) / (await sizeOfTalk(100))).toBeLessThan(2);
});

it('has a record of every delivered reply after the process is killed', async () => {
  const [home, upstream] = [scratch(), await scriptedModel(({ messages }) => `Reply to ${messages[0].content}`)];
  const delivered = [];
  for (const round of [1, 2, 3]) {
    const { url, child, exited } = await startCommand(
      ['gateway', '--upstream', upstream.url, '--home', home, '--profile', 'ana'],
      { cwd: scratch() },
    );
    const talk = async (client) => {
      for (let turn = 0; ; turn++) {
        const name = `${round}.${client}.${turn}`;
        await clientOf(url)(`POST ${CHAT}`, { stream: client % 2 === 0, messages: [user(name)] });
        if (delivered.push(`Reply to ${name}`) === 20 * round) child.kill('SIGKILL');
      }
    };
    await Promise.allSettled([1, 2, 3, 4].map(talk));
    await exited;
  }
  const { owner } = await setUp({ home });
  const { items } = await owner.context.list({ limit: 200 });
  const calls = (await Promise.all(items.map(({ id }) => owner.context.calls(id)))).flat();
  expect(delivered.length).toBeGreaterThanOrEqual(60);
  expect(delivered.filter((reply) => !calls.some(({ text }) => text === reply))).toEqual([]);
  expect((await owner.ledger.verify()).ok).toBe(true);
});
