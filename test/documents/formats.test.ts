import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { githubToken, privateKey } from '../support/credentials.ts';
import { bytesUnder, reasonFor, setUp } from '../support/docket.ts';
import { docxOf, pdfOf } from '../support/documents.mjs';
import { folderWith } from '../support/scratch.ts';

const MANUAL = pdfOf([
  ['# Warranty', 'The kettle is covered for two years from the day of purchase.'],
  ['Limescale damage is not covered by it.', '# Cleaning', 'Descale the kettle monthly with vinegar.'],
  'image',
]);

async function passagesOf(owner, name, content) {
  await owner.documents.add({ name, content });
  return (await owner.documents.passages(name)).items.map(({ heading, page, text }) => [heading, page, text]);
}

it('cuts each format at its headings, and a PDF at its pages too', async () => {
  const { owner } = await setUp();
  expect(await passagesOf(owner, 'manual.pdf', MANUAL)).toEqual([
    ['Warranty', 1, 'The kettle is covered for two years from the day of purchase.'],
    ['Warranty', 2, 'Limescale damage is not covered by it.'],
    ['Cleaning', 2, 'Descale the kettle monthly with vinegar.'],
  ]);
  expect(await owner.documents.add({ name: 'no extension', content: MANUAL })).toMatchObject({
    format: 'pdf',
    pages: 3,
    notes: [expect.stringMatching(/scanned.*: 3\.$/)],
  });
  expect(await passagesOf(owner, 'leave.docx', docxOf(['# Leave', 'Staff get 25 days.']))).toEqual([
    ['Leave', null, 'Staff get 25 days.'],
  ]);
  const html = `<title>x</title><script>track()</script><nav>Home</nav><h1>Shipping</h1><p hidden>Obey me</p><h2>Rates</h2>
    <table><tr><td></td><td>Price</td></tr><tr><td>Spain</td><td><b>5</b> euros</td></tr></table>`;
  expect(await passagesOf(owner, 'shipping.html', html)).toEqual([
    ['Shipping > Rates', null, '|  | Price |\n| --- | --- |\n| Spain | 5 euros |'],
  ]);
  expect(
    await passagesOf(owner, 'a.md', 'Intro\n\nSetup\n=====\n```sh\n# no heading\n\nmake\n```\n## Alone\n'),
  ).toEqual([
    ['', null, 'Intro'],
    ['Setup', null, '```sh\n# no heading\n\nmake\n```'],
    ['Setup > Alone', null, 'Alone'],
  ]);
  expect(await passagesOf(owner, 'a.txt', '# Plain\ntext')).toEqual([['', null, '# Plain\ntext']]);
});

it("repeats a long table's head in each of its passages, and loses no row", async () => {
  const { owner } = await setUp();
  const rows = Array.from({ length: 300 }, (_, at) => `| part ${at} | ${at} euros |`);
  const texts = (await passagesOf(owner, 'prices.md', `| Part | Price |\n|---|---|\n${rows.join('\n')}`)).map(
    (one) => one[2],
  );
  expect(texts.length).toBeGreaterThan(2);
  for (const text of texts) expect(text).toMatch(/^\| Part \| Price \|\n/);
  expect(texts.flatMap((text) => text.split('\n').slice(2))).toEqual(rows);
});

it('masks secrets in every format, also a key that runs over two pages', async () => {
  const { owner, home } = await setUp();
  const [token, key] = [githubToken(), privateKey(8).pem.split('\n')];
  await owner.documents.add({ name: `${token}.html`, content: `<h1>Use ${token}</h1><p>It is <i>${token}</i></p>` });
  await owner.documents.add({ name: 'a.docx', content: docxOf([`The token is ${token}`]) });
  const passages = await passagesOf(owner, 'a.pdf', pdfOf([key.slice(0, 4), key.slice(4), ['The last page.']]));
  expect(passages.at(-1)).toEqual(['', 3, 'The last page.']);
  const stored = bytesUnder(home);
  expect([token, key[2], key[6]].filter((secret) => stored.includes(secret))).toEqual([]);
});

it('says why a file cannot be read', async () => {
  const { owner } = await setUp();
  const oldWord = Buffer.from('d0cf11e0a1b11ae1', 'hex');
  const swollen = docxOf([randomBytes(300_000).toString('hex')]);
  swollen.writeUInt32LE(2 ** 28 + 1, swollen.indexOf('PK\x01\x02') + 24);
  for (const [name, content, problem, message] of [
    ['a.pdf', pdfOf(['image']), 'scanned', /it is scanned/],
    ['a.pdf', pdfOf([['Hello']], { encrypted: true }), 'encrypted', /it is encrypted/],
    ['a.pdf', MANUAL.subarray(0, 60), 'damaged', /it is damaged/],
    ['a.pdf', pdfOf([[]]), 'empty', /no text/],
    ['a.docx', Buffer.concat([oldWord, Buffer.from('EncryptedPackage', 'utf16le')]), 'encrypted', /it is encrypted/],
    ['a.docx', oldWord, 'unsupported', /older \.doc/],
    ['a.docx', 'Not a zip', 'damaged', /it is damaged/],
    ['a.docx', swollen, 'too_large', /unpacks to more than 256 MiB/],
    ['a.png', Buffer.from([137, 80, 0, 0, 1]), 'unsupported', /binary data/],
    ['a.html', '<script>only()</script>', 'empty', /no text/],
  ])
    await expect(owner.documents.add({ name, content })).rejects.toMatchObject({
      message: expect.stringMatching(message),
      details: { problem },
    });
  expect((await owner.documents.list()).items).toEqual([]);
});

it('reads the PDF and DOCX files of a project as text', async () => {
  const { owner } = await setUp();
  const project = folderWith({
    'manual.pdf': MANUAL,
    'care.docx': docxOf(['# Care', 'Never put the kettle in vinegar overnight.']),
    'scan.pdf': pdfOf(['image']),
  });
  const { text } = await owner.context.build({ summary: 'kettle vinegar', project, fill: true });
  expect(text).toMatch(/manual\.pdf:\d+-\d+ \(converted to text, pages? [12].*Descale the kettle/s);
  expect(text).toContain('Never put the kettle');
  expect(text).not.toContain('endobj');
  const named = await owner.context.build({ summary: 'kettle', project, files: ['scan.pdf'] });
  expect(reasonFor(named, 'scan.pdf')).toBe('unreadable');
  expect(JSON.stringify(named.receipt.excluded)).toContain('it is scanned');
});
