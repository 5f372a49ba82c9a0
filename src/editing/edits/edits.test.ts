import { expect, test } from 'vitest';
import { githubToken, password, privateKey } from '../../../test/support/credentials.ts';
import { createRedactor, redact } from '../../redact/index.ts';
import { applyEdits } from './apply-edits.ts';
import { EDIT_FORMAT, parseEdits } from './parse-edits.ts';
import { restoreSecrets } from './restore-secrets.ts';

const block = (search, replace) => `<<<<<<< SEARCH\n${search}=======\n${replace}>>>>>>> REPLACE\n`;
const BLOCK = block('a\n', 'b\n');
const refusal = (words) => expect.objectContaining({ code: 'model_error', message: expect.stringContaining(words) });
const apply = (text, search, replace) => applyEdits(text, [{ path: 'a.py', search, replace }], redact);
const keyed = await createRedactor(Buffer.alloc(32, 1));

test.each([
  `src/a.ts\n${BLOCK}`,
  `Sure.\n\n**File: \`./src/a.ts\`**\n\`\`\`ts\n${BLOCK}\`\`\`\nDone.`,
  `\`\`\`ts\n// src/a.ts\n${BLOCK}\`\`\``,
  `\`\`\`ts src/a.ts\n${BLOCK}\`\`\``,
  `Change \`client.send\` in src/a.ts like this:\n${BLOCK}`,
  `### src/a.ts\nThis mends it.\n${BLOCK}`.replaceAll('\n', '\r\n'),
])('reads the edit in %j', (reply) => {
  expect(parseEdits(reply)).toEqual([{ path: 'src/a.ts', search: 'a\n', replace: 'b\n' }]);
});

test('a path applies until the next one, and content may look like a fence or a marker', () => {
  const long = '<<<<<<<<< SEARCH\nA\n=======\n=========\nB\n>>>>>>>>> REPLACE\n';
  const edits = parseEdits(`Makefile\n${BLOCK}And:\n${BLOCK}a.md\n${block('', 'A\n=======\n```\nb.md\n')}${long}`);
  expect(edits.map(({ path }) => path)).toEqual(['Makefile', 'Makefile', 'a.md', 'a.md']);
  expect(edits[2]).toMatchObject({ search: '', replace: 'A\n=======\n```\nb.md\n' });
  expect(edits[3].search).toBe('A\n=======\n');
  expect(parseEdits(EDIT_FORMAT)).toHaveLength(1);
});

test.each([
  ['no SEARCH/REPLACE', 'I would change a.ts.'],
  ['names no file', BLOCK],
  ['cut off', `a.ts\n${BLOCK}<<<<<<< SEARCH\na\n=======\nb`],
  ['cut off', `a.ts\n<<<<<<< SEARCH\na\n${BLOCK}`],
  ['no SEARCH line', `a.ts\n${BLOCK}a\n=======\nb\n>>>>>>> REPLACE`],
  ['no =======', 'a.ts\n<<<<<<< SEARCH\na\n>>>>>>> REPLACE'],
  ['several', `a.ts\n${block('a\n=======\n', 'b\n')}`],
])('refuses a reply: %s', (why, reply) => {
  expect(() => parseEdits(reply)).toThrow(refusal(why));
});

test.each([
  ['max = 1\nx = 1\n', 'x = 1\n', 'x = $&\n', 'max = 1\nx = $&\n'],
  ['a  \nb\nc', 'a\nb \n', 'd\n', 'd\nc'],
  ['a\nb', 'b\n', 'c\n', 'a\nc'],
  ['a\nb\nc\n', 'b\n', '', 'a\nc\n'],
  ['  f(one)\n', 'f(one)\n', 'f(two)\n', '  f(two)\n'],
  [undefined, '', 'new\n', 'new\n'],
])('edits %j', (text, search, replace, expected) => {
  expect(apply(text, search, replace)).toBe(expected);
});

test.each([
  ['match 2 places', 'a\na\na\n', 'a\na\n'],
  ['not in the file', 'max = 10\n', 'x = 1\n'],
  ['the file exists', 'a\n', ''],
  ['does not exist', undefined, 'a\n'],
])('refuses an edit: %s', (why, text, search) => {
  expect(() => apply(text, search, 'b\n')).toThrow(refusal(why));
});

const SECRETS = `a = "${githubToken('a')}"\nb = "${githubToken('b')}"\nkey = """${privateKey(3).pem}"""\nn = 1\n`;

test.each([
  ['with fingerprints', keyed],
  ['without', redact],
])('secrets are restored, and never lost or copied, %s', (_, redactor) => {
  const seen = redactor(SECRETS).text;
  const [a, b] = seen.split('\n');
  const edit = (search, replace) => () => applyEdits(SECRETS, [{ path: 'a.py', search, replace }], redactor);
  const [realA, realB] = SECRETS.split('\n');
  expect(edit('n = 1', 'n = 2')()).toBe(SECRETS.replace('n = 1', 'n = 2'));
  expect(edit(`${a}\n${b}`, `${b}\n${a}`)()).toBe(SECRETS.replace(`${realA}\n${realB}`, `${realB}\n${realA}`));
  expect(edit(a, `first_${a}`)()).toBe(`first_${SECRETS}`);
  expect(edit(b, '')).toThrow(refusal('drop the secret on line 2'));
  expect(edit('n = 1', a)).toThrow(refusal('copy'));
  expect(edit(realA, a)).toThrow(refusal('not in the file'));
  expect(edit('n = 1', 'n = "[REDACTED:password:0123456789ab]"')).toThrow(refusal('stands for nothing'));
  expect(edit('n = 1', 'n = "[REDACTED: x]"')).toThrow(refusal('stands for nothing'));
});

test('does not guess between secrets that share a placeholder', () => {
  const renamed = redact(SECRETS).text.replace('a =', 'x =').replace('b =', 'y =');
  expect(() => restoreSecrets(SECRETS, renamed, redact)).toThrow(refusal('unclear'));
});

test('a placeholder that was already in the file is kept, even beside a secret with the same placeholder', () => {
  const real = `a = "${githubToken()}"\n`;
  const text = `${redact(real).text.replace('a =', 'shown =')}${real}`;
  expect(restoreSecrets(text, `${redact(text).text}n = 1\n`, redact)).toBe(`${text}n = 1\n`);
});

test('a secret may not move to where it would go undetected, and the error does not contain it', () => {
  const text = `password = "${password()}"\n`;
  const move = () => restoreSecrets(text, keyed(text).text.replace('password =', 'greeting ='), keyed);
  expect(move).toThrow(refusal('no longer detected'));
  expect(move).not.toThrow(password());
});
