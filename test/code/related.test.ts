import { describe, expect, test } from 'vitest';
import { password } from '../support/credentials.ts';
import { pathsOf, setUp } from '../support/docket.ts';
import { feedReader } from '../support/feed-reader.ts';
import { commitAll, folderWith, repositoryWith, writeFiles } from '../support/scratch.ts';

const pointersOf = ({ items }) =>
  Object.fromEntries(items.filter(({ kind }) => kind === 'related').map(({ path, reason }) => [path, reason]));

async function build(task, project = folderWith(feedReader()), options = {}) {
  return (await setUp(options)).owner.context.build({ project, ...task });
}

describe('the code around the best match', () => {
  const summary = 'how is the Retry-After header parsed?';

  test('includes its callee, its type and its caller, though they share no word with the task', async () => {
    const { text, items } = await build({ summary });
    for (const line of ['function clamp(', 'interface Pause {\n  milliseconds', 'return backOff(response.wait)']) {
      expect(text).toContain(line);
    }
    expect(items.find(({ path }) => path === 'src/units.ts').reason).toMatch(/(called|used) by parseRetryAfter/);
  });

  test('includes one line for each test and document that is not shown', async () => {
    const packet = await build({ target: 'parseRetryAfter', maxItems: 30, exclude: ['test/retry.test.ts'] });
    expect(pointersOf(packet)).toEqual({ 'docs/polling.md': 'mentions parseRetryAfter on line 3' });
    expect(packet.text).toContain('## Docs and config\n```\ndocs/polling.md: mentions parseRetryAfter on line 3\n```');
    expect(packet.text).not.toContain('for how long we wait');
  });

  test('a change gets the tests that cover it, and no others', async () => {
    const project = writeFiles(repositoryWith(feedReader()), {
      'src/retry.ts': feedReader()['src/retry.ts'].replace('1000', '1001'),
    });
    const packet = await build({ diff: true }, project);
    expect(pathsOf(packet).filter((path) => path.startsWith('test/'))).toEqual(['test/retry.test.ts']);
  });

  test('a test that is linked to the code only by history is pointed to', async () => {
    const project = repositoryWith({ ...feedReader(), 'test/whole.test.ts': '' });
    for (const step of [1, 2, 3]) {
      const decoders = `${feedReader()['src/decoders.ts']}// ${step}\n`;
      commitAll(writeFiles(project, { 'src/decoders.ts': decoders, 'test/whole.test.ts': `check(${step});\n` }));
    }
    const packet = await build({ target: 'decodeContent' }, project);
    expect(pointersOf(packet)['test/whole.test.ts']).toBe('often changes with the code');
  });
});

describe('every file that mentions a cited example or a name to change', () => {
  const withZstd = ['deploy/Dockerfile', 'package.json', 'src/decoders.ts', 'test/decoders.test.ts'];

  test.each([
    'add lz4 content decoding, like zstd',
    'support lz4 similar to the existing `zstd`',
    'rename zstd to zstandard',
  ])('is in the packet for "%s"', async (summary) => {
    const packet = await build({ summary });
    expect(Object.keys(pointersOf(packet))).toEqual(expect.arrayContaining(withZstd));
    expect(pointersOf(packet)['package.json']).toBe('mentions zstd on line 3');
  });

  test.each(['I would like zstd to be quicker', 'accept a file-like zstd stream'])(
    'is not listed for "%s", which cites no example',
    async (summary) => {
      expect((await build({ summary })).text).not.toContain('## Mentions');
    },
  );

  test('is listed except for documents, with a note, when hundreds of documents mention the name', async () => {
    const pages = Array.from({ length: 301 }, (_, at) => [`docs/${at}.html`, 'zstdCodec']);
    const project = folderWith({ ...Object.fromEntries(pages), Dockerfile: 'COPY zstdCodec /\n' });
    const packet = await build({ summary: 'add lz4Codec like zstdCodec' }, project);
    expect(pointersOf(packet).Dockerfile).toBe('mentions zstdCodec on line 1');
    expect(packet.receipt.notes).toContain(
      '302 files mention "zstdCodec", so the documents among them are not listed.',
    );
  });

  test('is not listed if the name is part of a secret', async () => {
    const secret = password();
    const project = folderWith({ 'a.ts': 'export const codec = 1;\n', 'b.py': `DB_PASSWORD = "${secret} walrus"\n` });
    expect((await build({ summary: 'add a codec like walrus' }, project)).text).not.toContain('mentions walrus on');
  });

  test('is not listed if a path rule blocks the file', async () => {
    const config = { forbidden: ['deploy'], localOnly: ['package.json'] };
    const { text } = await build({ summary: 'add lz4, like zstd' }, undefined, { config });
    expect(text).toContain('src/decoders.ts');
    expect(text).not.toMatch(/Dockerfile|package\.json/);
  });

  test('is named on the receipt if the budget has no room for it', async () => {
    const packet = await build({ summary: 'add lz4 content decoding, like zstd', maxTokens: 110 });
    const missed = packet.receipt.excluded.filter(({ kind, named }) => kind === 'related' && named);
    expect(missed.length).toBeGreaterThan(0);
    expect([...pathsOf(packet), ...missed.map(({ path }) => path)]).toEqual(expect.arrayContaining(withZstd));
  });
});

test('a file that is only pointed to does not count as shown', async () => {
  const { owner } = await setUp();
  const packet = await owner.context.build({ target: 'parseRetryAfter', project: folderWith(feedReader()) });
  expect(await owner.context.why(packet.id, 'docs/polling.md')).toMatchObject({ included: false, reason: 'related' });
});

test("a user's sources may be named history and related", async () => {
  const source = (name) => ({
    name,
    offer: async () => ({ candidates: [{ kind: name, heading: '', text: `own ${name}`, score: 1, reason: 'given' }] }),
  });
  const { text } = await build({ summary: 'zstd' }, undefined, { sources: [source('history'), source('related')] });
  expect(text).toMatch(/own history[\s\S]*own related/);
});
