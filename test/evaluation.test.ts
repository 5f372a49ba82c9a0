import { join } from 'node:path';
import { expect, it } from 'vitest';
import { evaluate } from '../src/index.ts';
import { cliIn, setUp } from './support/docket.ts';
import { folderWith, scratch } from './support/scratch.ts';

const SHOP = {
  'src/cookie.ts': 'export function parseCookie(header) {\n\n  return header.split(";");\n}\n',
  'src/tax.ts': 'export const vatRate = 0.23;\n',
};

const sharesOf = ({ questions }) => questions.map(({ expected }) => expected.map(({ share }) => share));

it('scores files and lines by how much of them the packet contains', async () => {
  const { owner } = await setUp();
  const report = await evaluate(owner, {
    task: { project: folderWith(SHOP) },
    questions: [
      { question: 'parseCookie', expect: { files: ['./src/cookie.ts', 'src\\cookie.ts:1-4', 'src/tax.ts'] } },
      { question: 'zebra', expect: { files: ['src/cookie.ts:1-3'] }, task: { files: ['src/cookie.ts:1-1'] } },
    ],
  });
  expect(sharesOf(report)).toEqual([[1, 1, 0], [0.5]]);
  expect(report).toMatchObject({ recall: (2 / 3 + 0.5) / 2, complete: 0, passed: true, minRecall: null });
});

it('scores items, messages and texts, and gives the reason for a miss', async () => {
  const { owner } = await setUp();
  await owner.memory.commit({
    edits: [
      { op: 'insert', content: 'This team uses pnpm', key: 'package-manager' },
      { op: 'insert', content: 'The team may try yarn', key: 'rumour', confidence: 0.1 },
    ],
  });
  const { id } = await owner.sessions.create();
  await owner.sessions.append(id, [{ role: 'user', content: 'My refund came\nwithin 14 days.' }]);
  const report = await evaluate(owner, {
    questions: [
      { question: 'Does our team use pnpm or yarn?', expect: { items: ['package-manager', 'rumour'] } },
      { question: 'When did my refund come?', expect: { messages: [`${id}:1`], texts: ['came within 14 days'] } },
      { question: 'Where is the zebra?', expect: { texts: ['the zebra'] } },
    ],
  });
  expect(sharesOf(report)).toEqual([[1, 0], [1, 1], [0]]);
  expect(report.questions[0].expected[1]).toMatchObject({ name: 'rumour', reason: 'low_confidence' });
  expect(report).toMatchObject({ recall: 0.5, complete: 1 });
});

it.each([
  [{ files: ['src/cokie.ts'] }, 'Question 1: The project has no file src/cokie.ts'],
  [{ files: ['src'] }, 'has no file src'],
  [{ files: ['src/tax.ts/inner.ts'] }, 'has no file src/tax.ts/inner.ts'],
  [{ files: ['src/tax.ts:1-2'] }, "not a range within the file's 1 lines"],
  [{ files: ['src/cookie.ts:2'] }, 'only blank lines'],
  [{ items: ['no-such-key'] }, 'no-such-key'],
  [{ messages: ['hello'] }, 'SESSION:NUMBER'],
  [{ texts: [' '] }, 'must not be empty'],
  [{}, 'must name files, items, messages or texts'],
])('rejects %j instead of scoring it as a miss', async (wanted, message) => {
  const { owner } = await setUp();
  const suite = { task: { project: folderWith(SHOP) }, questions: [{ question: 'tax', expect: wanted }] };
  await expect(evaluate(owner, suite)).rejects.toThrow(message);
});

it('docket eval fails below the threshold, and names the line of a bad key', async () => {
  const folder = folderWith({
    ...SHOP,
    'eval/questions.yaml': `task: { project: ../src }
minRecall: 0.8
questions:
  - question: parseCookie
    expect: { files: [cookie.ts, tax.ts] }
`,
    'eval/bad.yaml': 'questions:\n  - question: tax\n    expected: { files: [tax.ts] }\n',
  });
  const docket = cliIn(scratch());
  const file = join(folder, 'eval/questions.yaml');
  const failed = await docket(['eval', file]);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('50.0%, below the minimum of 80.0%') });
  expect(failed.stdout).toMatch(/50\.0% .* parseCookie\n +missing file tax\.ts/);
  expect(await docket.json(['eval', file, '--min-recall', '0.5'])).toMatchObject({ recall: 0.5, passed: true });
  expect(await docket(['eval', file, '--min-recall', '80'])).toMatchObject({ code: 2 });
  expect((await docket(['eval', join(folder, 'eval/bad.yaml')])).stderr).toContain('.expected" (line 3)');
});
