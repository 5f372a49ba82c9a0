import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { decodeContent } from '../../src/code/files/read-source.ts';
import { readEditable, writeEditable } from '../../src/editing/files/editable-file.ts';
import { githubToken } from '../support/credentials.ts';
import { cliIn, pathsOf, setUp } from '../support/docket.ts';
import { folderWith, repositoryWith, writeFiles } from '../support/scratch.ts';

const functions = Array.from({ length: 30 }, (_, at) => `int read_value_${at}(int count) { return count + ${at}; }\n`);
const sourceWith = (comment) => `#include <stdio.h>\n\n/* ${comment} */\n${functions.join('')}`;
const read = (bytes) => decodeContent('main.c', bytes, 1_000_000);

const JAPANESE = '設定ファイルを読み込んで、表の値を初期化する';
const COMMENTS = [
  ['Shift_JIS', JAPANESE],
  ['Shift_JIS', '初期化する'],
  ['EUC-JP', JAPANESE],
  ['GB18030', '读取配置文件，并且初始化所有的数据'],
  ['Big5', '讀取設定檔，並且初始化所有的資料'],
  ['EUC-KR', '설정 파일을 읽고 모든 값을 초기화한다'],
  ['windows-1251', 'Читает файл настроек и проверяет все значения'],
  ['KOI8-R', 'Читает файл настроек и проверяет все значения'],
  ['windows-1250', 'Načte soubor s nastavením a ověří, že jsou všechny hodnoty správné'],
  ['windows-1252', '¡Cuidado! ¡Atención! El tamaño máximo de la página no es válido'],
  ['windows-1252', 'Lit le fichier de réglages et vérifie qu’il a déjà été créé à côté'],
];

describe('a source file in a legacy encoding', () => {
  test.each(COMMENTS)('is read as %s, with a note: %s', (encoding, comment) => {
    expect(read(iconv.encode(sourceWith(comment), encoding))).toEqual({
      text: sourceWith(comment),
      note: `was read as ${encoding}, which is a guess from its bytes`,
    });
  });

  test.each(['Iñaki Muñoz', '© 2003 Hélène Crète', 'don’t, it’s “fine”', '20°C ± 2', 'città', '½ × ¼'])(
    'is read as Windows-1252 when its only non-ASCII text is %s',
    (comment) => expect(read(iconv.encode(sourceWith(comment), 'windows-1252')).text).toBe(sourceWith(comment)),
  );

  test('is recognised by a comment at the end of a long file', () => {
    const text = `${functions.join('').repeat(100)}/* ${JAPANESE} */\n`;
    expect(read(iconv.encode(text, 'Shift_JIS')).text).toBe(text);
  });

  test.each(COMMENTS)('is written back as %s after an edit: %s', (encoding, comment) => {
    const saved = (text) => iconv.encode(text.replaceAll('\n', '\r\n'), encoding);
    const file = readEditable(join(folderWith({ 'main.c': saved(sourceWith(comment)) }), 'main.c'));
    expect(() => writeEditable(file, `${file.text}// 😀\ud800`)).toThrow(`${encoding}, cannot hold`);
    writeEditable(file, `${file.text}// ${comment}\n`);
    expect(readFileSync(file.path)).toEqual(saved(`${sourceWith(comment)}// ${comment}\n`));
  });

  test('is not edited if writing it would change other bytes', () => {
    // Shift_JIS has two codes for this sign, and the encoder writes the other one.
    const bytes = Buffer.concat([iconv.encode(sourceWith(JAPANESE), 'Shift_JIS'), Buffer.of(0x87, 0x90)]);
    expect(() => readEditable(join(folderWith({ 'main.c': bytes }), 'main.c'))).toThrow('writing would change them');
  });

  test.each(COMMENTS)('in %s is found by its comment, and its secrets are masked: %s', async (encoding, comment) => {
    const { owner } = await setUp();
    const saved = (token) => iconv.encode(`${sourceWith(comment)}// ${comment} ${token}\n`, encoding);
    const project = repositoryWith({ 'main.c': saved(githubToken('old')), 'other.c': 'int other;\n' });
    writeFiles(project, { 'main.c': saved(githubToken('new')) });
    expect(pathsOf(await owner.context.build({ project, summary: comment }))).toEqual(['main.c']);
    const { text } = await owner.context.build({ project, files: ['main.c'], diff: true });
    expect(text).toContain(`+// ${comment} [REDACTED:`);
    for (const seed of ['old', 'new']) expect(text).not.toContain(githubToken(seed).slice(4));
  });

  test('is decoded by docket redact, which says that it guessed', async () => {
    const folder = folderWith({ 'main.c': iconv.encode(`// ${JAPANESE}${githubToken()}\n`, 'Shift_JIS') });
    const { stdout, stderr } = await cliIn(folder)(['redact', 'main.c']);
    expect(stdout).toContain(`// ${JAPANESE}[REDACTED:`);
    expect(stderr).toContain('main.c was read as Shift_JIS');
  });
});

describe('other files', () => {
  const text = sourceWith(JAPANESE);

  test('have no note if they are UTF-8 or have a byte order mark', () => {
    for (const encoding of ['utf-8', 'utf-16le', 'utf-16be']) {
      expect(read(iconv.encode(text, encoding, { addBOM: true }))).toEqual({ text });
    }
    expect(read(Buffer.from(`${text}\ufffd`))).toEqual({ text: `${text}\ufffd` });
  });

  test('have a note if they are UTF-16 without a mark, or UTF-8 with a stray byte', () => {
    expect(read(iconv.encode(text, 'utf-16be'))).toEqual({ text, note: expect.stringContaining('read as utf-16be') });
    expect(read(Buffer.concat([Buffer.from(text), Buffer.of(0xff)]))).toEqual({
      text: `${text}\ufffd`,
      note: 'has bytes that are not valid utf-8, which are shown as U+FFFD',
    });
  });

  test('stay binary, with or without a zero byte', () => {
    const compressed = gzipSync(text);
    for (const bytes of [compressed, compressed.filter(Boolean)]) expect(read(bytes)).toEqual({ cause: 'binary' });
  });
});
