import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cliIn, pathsOf, referenceCount, setUp } from '../support/docket.ts';
import { feedReader } from '../support/feed-reader.ts';
import { commitAll, folderWith, repositoryWith, writeFiles } from '../support/scratch.ts';

const codeOf = (packet) => pathsOf({ items: packet.items.filter(({ kind }) => kind === 'code') });

async function build(task, project = folderWith(feedReader())) {
  return (await setUp()).owner.context.build({ project, ...task });
}

describe('the budget is a ceiling', () => {
  const summary = 'where is the Retry-After header of a feed parsed?';

  test('a specific question gets a short packet, and the receipt counts what was too weak', async () => {
    const packet = await build({ summary });
    expect(packet.items[0].symbols).toContain('parseRetryAfter');
    expect(packet.tokens).toBeLessThan(1500);
    expect(packet.receipt.leftOut.low_relevance).toBeGreaterThan(10);
    expect(packet.receipt.unmatched).toEqual([]);
  });

  test('`fill` uses the whole budget, through the library and the command', async () => {
    const project = folderWith(feedReader());
    const packet = await build({ summary, fill: true, maxTokens: 4000 }, project);
    expect(packet.tokens).toBeGreaterThan(3800);
    expect(packet.receipt.leftOut.low_relevance).toBeUndefined();
    const printed = await cliIn(project).json(['context', summary, '--fill', '--max-tokens', '4000']);
    expect(printed).toMatchObject({ text: packet.text, task: { fill: true } });
  });
});

describe('a task about something that the project lacks', () => {
  test.each([
    ['where is the Stripe billing handled', ['stripe', 'billing']],
    ['Where does a feed get charged through PayPal?', ['charged', 'paypal']],
    ['the Bluetooth pairing dialog freezes', ['bluetooth', 'pairing', 'dialog', 'freezes']],
    ['zeppelin', ['zeppelin']],
  ])('"%s" gets a short packet that says so', async (summary, unmatched) => {
    const packet = await build({ summary });
    expect(packet.receipt.unmatched).toEqual(unmatched);
    expect(packet.tokens).toBeLessThan(1000);
    expect(packet.tokens).toBe(referenceCount(packet.text));
    expect(packet.text).toContain(
      `No file in scope mentions: ${unmatched.join(', ')}.\nNo code matches the task well.`,
    );
  });

  test('a missing word beside known ones is reported, and the code is still shown', async () => {
    const packet = await build({ summary: 'add lz4 content decoding' });
    expect(codeOf(packet)[0]).toBe('src/decoders.ts');
    expect(packet.text).toContain('No file in scope mentions: lz4.\n```');
  });

  test('a name that only appears in passing in prose is pointed to, and brings no other code', async () => {
    const project = folderWith({ ...feedReader(), 'docs/ideas.md': 'One day: Redis.\n' });
    const packet = await build({ summary: 'where is the Redis feed store?' }, project);
    expect(packet.tokens).toBeLessThan(1000);
    expect(packet.text).toContain('No source file mentions: redis.');
    expect(packet.text).toContain('docs/ideas.md: mentions Redis on line 1');
  });

  test('a word counts as missing when only files out of scope have it', async () => {
    const project = folderWith({
      ...feedReader(),
      '.env': 'STRIPE=1\n',
      'pay/stripe.ts': 'export const billing = 1;\n',
    });
    const { receipt } = await build({ summary: 'Stripe billing', exclude: ['pay'] }, project);
    expect(receipt.unmatched).toEqual(['stripe', 'billing']);
  });

  test('the notice is dropped when the budget has no room, and does not count as an item', async () => {
    expect((await build({ summary: 'zeppelin', maxTokens: 15 })).text).not.toContain('Not found');
    expect(await build({ summary: 'zeppelin', maxItems: 1 })).toMatchObject({ items: [], text: /Not found/ });
  });
});

describe('words about the request are not searched for', () => {
  const decoy =
    'export function reviewDiff(changes) {\n  // Review this diff, and explain the bugs in these changes.\n}\n';
  const changed = () =>
    commitAll(
      writeFiles(repositoryWith({ ...feedReader(), 'src/review.ts': decoy }), {
        'src/retry.ts': feedReader()['src/retry.ts'].replace('1000', '1001'),
      }),
    );

  test.each([
    'review this diff',
    'Please review my changes',
    'can you check the diff for bugs?',
    'explain these changes',
    'write a commit message for this',
  ])('"%s" gets the change, its caller and its callee', async (summary) => {
    const packet = await build({ summary, diff: 'HEAD~1' }, changed());
    expect(codeOf(packet).toSorted()).toEqual(['src/fetcher.ts', 'src/retry.ts', 'src/units.ts']);
    expect(packet.receipt.unmatched).toEqual([]);
  });

  test('a question about a target adds nothing to it', async () => {
    const project = folderWith({ ...feedReader(), 'src/sign.ts': 'export const signature = () => calls(breaks);\n' });
    const summary = 'who calls this, and what breaks if I change its signature?';
    const [asked, bare] = [
      await build({ summary, target: 'clamp' }, project),
      await build({ target: 'clamp' }, project),
    ];
    expect(codeOf(asked)).toEqual(codeOf(bare));
  });

  test('the same words are searched for where they are the subject', async () => {
    expect(codeOf(await build({ summary: 'where is the diff reviewed?' }, changed()))[0]).toBe('src/review.ts');
  });

  test('other words in the same task are still searched for', async () => {
    const packet = await build({ summary: 'review this diff against the gzip decoder', diff: 'HEAD~1' }, changed());
    expect(codeOf(packet)).toContain('src/decoders.ts');
  });

  test.each([undefined, 'explain this file'])('named files come alone with the task %j', async (summary) => {
    expect(pathsOf(await build({ summary, files: ['src/fetcher.ts'] }))).toEqual(['src/fetcher.ts']);
  });

  test('with `fill`, named files bring similar code', async () => {
    expect(codeOf(await build({ files: ['src/fetcher.ts'], fill: true }))).toContain('src/retry.ts');
  });
});

describe('every limit is reported', () => {
  const many = (count, body = '') =>
    folderWith(
      Object.fromEntries(
        Array.from({ length: count }, (_, at) => [`src/part${at}.ts`, `export function sprocket${at}() {\n${body}}\n`]),
      ),
    );

  test.each([false, true])('200 matching files are all included when there is room (fill: %s)', async (fill) => {
    const packet = await build({ summary: 'sprocket', maxTokens: 20_000, fill }, many(200));
    expect(codeOf(packet)).toHaveLength(200);
    expect(packet.receipt.leftOut).toEqual({});
  });

  test('files that were not read are counted, and `why` says so', async () => {
    const { owner } = await setUp();
    const project = many(200, '  turn(1, 2, 3);\n'.repeat(30));
    const packet = await owner.context.build({ summary: 'sprocket', project, maxTokens: 1000 });
    const { budget, file_limit: unread } = packet.receipt.leftOut;
    expect(codeOf(packet).length + budget + unread).toBe(200);
    expect(await owner.context.why(packet.id, 'src/part99.ts')).toMatchObject({ reason: 'file_limit' });
  });

  test('`why` names the item limit for every file that it kept out', async () => {
    const { owner } = await setUp();
    const packet = await owner.context.build({ summary: 'sprocket', project: many(40), maxItems: 2 });
    expect(Object.keys(packet.receipt.leftOut)).toEqual(['item_limit']);
    const out = Array.from({ length: 40 }, (_, at) => `src/part${at}.ts`).filter(
      (path) => !codeOf(packet).includes(path),
    );
    const answers = await Promise.all(out.slice(-14).map((path) => owner.context.why(packet.id, path)));
    expect(new Set(answers.map(({ reason }) => reason))).toEqual(new Set(['item_limit']));
    expect(answers.some(({ afresh }) => afresh)).toBe(true);
  });

  test('`why` still answers after a named file is gone', async () => {
    const { owner } = await setUp();
    const project = many(2);
    const packet = await owner.context.build({ files: ['src/part0.ts'], project });
    rmSync(join(project, 'src/part0.ts'));
    expect(await owner.context.why(packet.id, 'src/part1.ts')).toMatchObject({ reason: 'no_match' });
  });

  test('a task with too many words says how many were searched for', async () => {
    const words = Array.from({ length: 200 }, (_, at) => `q${at.toString(26).replace(/\d/g, (n) => 'qrstuvwxyz'[n])}x`);
    const packet = await build({ summary: words.join(' ') }, folderWith({ 'words.txt': words.join('\n') }));
    expect(packet.receipt.notes.join()).toMatch(/150 most telling terms were searched for, and \d+ others not/);
  });
});
