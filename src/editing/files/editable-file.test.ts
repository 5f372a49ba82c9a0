import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderWith, scratch } from '../../../test/support/scratch.ts';
import { newEditable, readEditable, writeEditable } from './editable-file.ts';

const fileWith = (content) => join(folderWith({ 'a.txt': content }), 'a.txt');
const failure = (code, words) => expect.objectContaining({ code, message: expect.stringContaining(words) });

function edited(content, change) {
  const file = readEditable(fileWith(content));
  writeEditable(file, change(file.text));
  return fs.readFileSync(file.path);
}

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16 LE', (text) => Buffer.from(text, 'utf16le')],
  ['UTF-16 LE with a mark', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-16 BE', (text) => Buffer.from(text, 'utf16le').swap16()],
  ['UTF-16 BE with a mark', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['windows-1252', (text) => Buffer.from(text.replace('€', '\x80'), 'latin1')],
])('keeps %s and each kind of line ending', (_, encode) => {
  for (const end of ['\n', '\r\n', '\r']) {
    const bytes = edited(encode(`café${end}two`), (text) => `costs 5 €\n${text}`);
    expect(bytes).toEqual(encode(`costs 5 €${end}café${end}two`));
  }
});

test('with mixed line endings, old lines keep theirs and new lines get the commonest', () => {
  expect(edited('a\r\nb\nc\r\nd', (text) => `${text.replace('b\n', 'x\nb\n')}\ne\n`).toString()).toBe(
    'a\r\nx\r\nb\nc\r\nd\r\ne\r\n',
  );
  const many = 'new\n'.repeat(4000);
  expect(edited('a\r\nb\nc\n', (text) => many + text).toString()).toBe(`${many}a\r\nb\nc\n`);
});

test('adding a line and taking it out again gives the same bytes', () => {
  const path = fileWith('');
  const texts = fc.array(fc.constantFrom('a', 'é', '\n', '\r\n', '\r')).map((parts) => `\r\n${parts.join('')}`);
  const property = fc.property(texts, (text) => {
    fs.writeFileSync(path, text);
    const file = readEditable(path);
    writeEditable(file, `new\n${file.text}`);
    writeEditable(readEditable(path), file.text);
    expect(fs.readFileSync(path, 'utf8')).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('refuses what it could not write back, and text that the encoding cannot hold', () => {
  const damaged = Buffer.concat([Buffer.from('é é é '), Buffer.from([0xff])]);
  expect(() => readEditable(fileWith(damaged))).toThrow(failure('invalid_input', 'not valid utf-8'));
  expect(() => readEditable(fileWith(Buffer.from([0, 0, 1, 2, 0])))).toThrow(failure('invalid_input', 'binary'));
  expect(() => readEditable(scratch())).toThrow(failure('invalid_input', 'folder'));
  expect(() => edited(Buffer.from('café\n', 'latin1'), (text) => `${text}→`)).toThrow('cannot hold U+2192 (line 2)');
  expect(() => edited('a', () => '\ud800')).toThrow('cannot hold U+D800');
  expect(() => edited('a', () => 'a\0\0')).toThrow('read back as binary');
});

test('keeps the mode, the owner and a symbolic link, and leaves no temporary file', () => {
  const folder = folderWith({ 'run.sh': 'old\n' });
  const [path, link] = [join(folder, 'run.sh'), join(folder, 'link.sh')];
  fs.chmodSync(path, 0o751);
  if (process.getuid?.() === 0) fs.chownSync(path, 1234, 1235);
  const { mode, uid, gid } = fs.statSync(path);
  fs.symlinkSync(path, link);
  writeEditable(readEditable(link), 'new\n');
  expect(fs.readFileSync(path, 'utf8')).toBe('new\n');
  expect(fs.statSync(path)).toMatchObject({ mode, uid, gid });
  expect(fs.readdirSync(folder).sort()).toEqual(['link.sh', 'run.sh']);
});

test('refuses a file that is read-only, has changed or was deleted', () => {
  const file = readEditable(fileWith('old\n'));
  fs.chmodSync(file.path, 0o444);
  expect(() => writeEditable(file, 'new\n')).toThrow(failure('forbidden', 'read-only'));
  fs.chmodSync(file.path, 0o644);
  fs.writeFileSync(file.path, 'theirs\n');
  expect(() => writeEditable(file, 'new\n')).toThrow(failure('conflict', 'changed'));
  expect(fs.readFileSync(file.path, 'utf8')).toBe('theirs\n');
  fs.rmSync(file.path);
  expect(() => writeEditable(file, 'new\n')).toThrow(failure('conflict', 'removed'));
});

test('a new file gets its folders, and never replaces a file that was created meanwhile', () => {
  const folder = join(scratch(), 'a', 'b');
  const file = newEditable(join(folder, 'c.txt'));
  writeEditable(file, 'first\n');
  expect(() => writeEditable(file, 'second\n')).toThrow(failure('conflict', 'appeared'));
  expect(fs.readFileSync(file.path, 'utf8')).toBe('first\n');
  expect(fs.readdirSync(folder)).toEqual(['c.txt']);
});
