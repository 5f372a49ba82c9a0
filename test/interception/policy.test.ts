// One table of rules, run against every protocol and every surface with the providers' own clients.
import { describe, expect, it } from 'vitest';
import { verifyPack } from '../../src/index.ts';
import { githubToken, password } from '../support/credentials.ts';
import { bytesUnder } from '../support/docket.ts';
import { ENTRY_POINTS } from '../support/entry-points.ts';
import { remember } from '../support/memory.ts';
import { apiKey } from '../support/official-clients.ts';

const PLACEHOLDER = /\[REDACTED:[^\]]+\]/;
const SECRET = password();
const FILE = `port: 80\npassword: ${SECRET}\n`;
const IMAGE = {
  mediaType: 'image/png',
  base64: Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex').toString('base64'),
};

const afterCalls = (...calls) => [
  { user: 'Change the port' },
  { calls: calls.map(([name, input], at) => ({ id: `c${at}`, name, input })) },
  { results: calls.map(([name, , output], at) => ({ id: `c${at}`, name, output })) },
];
const afterReadingFile = afterCalls(['Read', { file_path: 'app.yaml' }, FILE]);

/** Returns everything that the provider received, with base64 decoded. */
function received({ requests }) {
  const text = requests.map(({ body }) => body).join('\n');
  return [text, ...(text.match(/[A-Za-z0-9+/]{24,}/g) ?? []).map((word) => Buffer.from(word, 'base64'))].join('\n');
}

describe.each(Object.keys(ENTRY_POINTS))('through %s', (door) => {
  const open = (script, config, stream = false) => ENTRY_POINTS[door](script, { stream, config });

  it('masks secrets and withholds restricted files, wherever they are in a request', async () => {
    const { send, upstream, owner, home } = await open(['Hello'], { localOnly: ['hr/'] });
    const file = { mediaType: 'text/plain', base64: Buffer.from(`Attached ${githubToken('file')}`).toString('base64') };
    await send([
      ...afterCalls(
        ['Read', { file_path: '.env' }, 'REGION=atlantis'],
        ['Read', { file_path: 'app.yaml' }, FILE],
        ['Bash', { command: 'grep -rn pay .' }, 'a.ts:1:pay()\nhr/pay.csv:2:Salaries'],
      ),
      { text: 'I have looked.', calls: [] },
      { user: `Use ${githubToken()}`, file },
    ]);
    const sent = received(upstream);
    for (const shown of ['port: 80', 'a.ts:1:pay()', 'Attached [REDACTED', '.env is a forbidden path'])
      expect(sent).toContain(shown);
    const stored = bytesUnder(home);
    for (const hidden of ['atlantis', 'Salaries', SECRET, githubToken(), githubToken('file'), apiKey])
      expect([hidden, sent.includes(hidden), stored.includes(hidden)]).toEqual([hidden, false, false]);
    expect((await owner.context.get('last')).receipt.withheld).toEqual([
      { part: 'result', path: '.env', reason: 'forbidden', count: 1 },
      { part: 'line', path: 'hr/pay.csv', reason: 'local_only', count: 1 },
    ]);
  });

  it('refuses an image and an over-budget request if config asks for that, and adds memory', async () => {
    const { send, upstream, owner } = await open(['Hello'], {
      gateway: { binary: 'refuse', maxTokens: 600, memory: true },
    });
    await expect(send([{ user: 'What is this?', file: IMAGE }])).rejects.toThrow('binary part');
    await expect(send([{ user: 'word '.repeat(700) }])).rejects.toThrow(/budget/);
    expect(upstream.requests).toEqual([]);
    await remember(owner, 'The team drinks green tea');
    await send([{ user: 'Which tea does the team drink?' }]);
    expect(received(upstream)).toContain('The team drinks green tea');
  });

  describe.each([false, true])('(streaming: %s)', (stream) => {
    it('restores a secret into its own file, and records one session that verifies', async () => {
      const editor = (body, count) =>
        [
          { text: 'Let me look.', calls: [['Read', { file_path: 'app.yaml' }]] },
          {
            calls: [
              ['Bash', { command: `cat > app.yaml <<END\npassword: ${PLACEHOLDER.exec(JSON.stringify(body))}\nEND` }],
            ],
          },
          'Done ✓',
        ][count - 1];
      const { send, upstream, owner } = await open(editor, {}, stream);
      const history = [{ user: 'Change the port' }];
      for (const output of [FILE, 'Written']) {
        const reply = await send(history);
        history.push(reply, { results: reply.calls.map((call) => ({ ...call, output })) });
      }
      expect(await send(history)).toEqual({ text: 'Done ✓', calls: [], wantsTools: false });
      expect(history[3]).toMatchObject({
        calls: [{ input: { command: `cat > app.yaml <<END\npassword: ${SECRET}\nEND` } }],
        wantsTools: true,
      });
      expect(received(upstream)).not.toContain(SECRET);

      // The client has the last reply, so the reply must already be recorded.
      expect(await owner.context.calls('last')).toMatchObject([
        { status: 'answered', text: 'Done ✓', usage: { inputTokens: 11, outputTokens: 7 } },
      ]);
      const [session, ...others] = (await owner.sessions.list()).items;
      const { document } = await owner.sessions.export(session.id);
      expect([others, document.messages.map(({ role }) => role).join(' ')]).toEqual([
        [],
        'user assistant tool assistant tool assistant',
      ]);
      expect([(await verifyPack(document)).ok, (await owner.ledger.verify()).ok]).toEqual([true, true]);
    });

    it('replaces a stopped call with an explanation, and lets other calls pass', async () => {
      const wipe = ['Bash', { command: 'rm -rf /' }];
      const script = (body, count) =>
        [
          { text: 'Tidying.', calls: [wipe] },
          { calls: [wipe, ['Bash', { command: 'ls' }]] },
          {
            calls: [['Write', { file_path: 'public/app.yaml', content: `${PLACEHOLDER.exec(JSON.stringify(body))}` }]],
          },
        ][count - 1];
      const { send, owner } = await open(script, { gateway: { stopBlocked: true } }, stream);
      const blocked = expect.stringMatching(/Docket stopped a call of Bash.*rates it as block/);
      const alone = await send([{ user: 'Tidy up' }]);
      expect([alone, alone.text.startsWith('Tidying.')]).toEqual([
        { text: blocked, calls: [], wantsTools: false },
        true,
      ]);
      expect(await send([{ user: 'Tidy up and look' }])).toMatchObject({
        text: blocked,
        calls: [{ name: 'Bash', input: { command: 'ls' } }],
        wantsTools: true,
      });
      expect(await send(afterReadingFile)).toEqual({
        text: expect.stringMatching(/Docket stopped a call of Write.*edit around it/),
        calls: [],
        wantsTools: false,
      });
      expect(await owner.context.calls('last')).toMatchObject([
        { toolCalls: [{ name: 'Write', stopped: expect.stringContaining('came from that file') }] },
      ]);
    });
  });
});
