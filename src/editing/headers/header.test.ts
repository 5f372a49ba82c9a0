import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commentLine } from './comment-syntax.ts';
import { needsSummary, updateHeader, withHeader } from './header.ts';
import { afterPreamble } from './preamble.ts';
import { fillTemplate } from './template.ts';

const TEMPLATE = '{path}\n{summary}\n\nCopyright {year} Acme Ltd\nSPDX-License-Identifier: MIT\n';
const HEADER = '// src/a.ts\n// Old words.\n//\n// Copyright 2019-2021 Acme Ltd\n// SPDX-License-Identifier: MIT\n';
const CODE = '\nrun();\n';
const update = (text, template = TEMPLATE, path = 'src/a.ts') =>
  updateHeader(path, text, template, { year: 2030, summary: 'New words.' });

/** Sample files, each with a `|` where the header belongs. */
const PLACES = [
  ['a.ts', '#!/usr/bin/env node\n|run();\n', '// H'],
  ['a.ts', '|\'use client\';\n/// <reference types="x" />\n', '// H'],
  ['a.js', '/**\n * @jsx h\n */\n|run();\n', '// H'],
  ['a.js', '// @flow\n|run();\n', '// H'],
  ['a.py', '#!/usr/bin/python\n# -*- coding: latin-1 -*-\n|"""Doc."""\n', '# H'],
  ['a.py', '# Mine.\n# vim: fileencoding=latin-1\n|x = 1\n', '# H'],
  ['a.rb', '# encoding: utf-8\n# frozen_string_literal: true\n|x = 1\n', '# H'],
  ['a.php', '<?php\n|echo 1;\n', '// H'],
  ['a.xml', '<?xml version="1.0"?>\n<!DOCTYPE a [\n<!ENTITY b "c">\n]>\n|<a/>\n', '<!-- H -->'],
  ['a.html', '<!doctype html>\n|<p>\n', '<!-- H -->'],
  ['a.md', '---\ntitle: A\n---\n|# A\n', '<!-- H -->'],
  ['a.css', '@charset "utf-8";\n|a {}\n', '/* H */'],
  ['ci/Dockerfile', '# syntax=docker/dockerfile:1\n# escape=`\n|FROM a\n', '# H'],
  ['a.go', '|//go:build linux\n\npackage a\n', '// H'],
  ['a.go', '|// Package a adds.\npackage a\n', '// H'],
  ['a.rs', '|#![no_std]\n//! Doc.\n', '// H'],
  ['a.yml', '#cloud-config\n|a: 1\n', '# H'],
  ['bin/run', '#!/usr/bin/env bash\n|ls\n', '# H'],
  ['a.sql', '|select 1;\n', '-- H'],
];

test.each(PLACES)('%s: the header goes at the | in %j', (path, text, comment) => {
  expect(withHeader(path, text.replace('|', ''), 'H')).toBe(text.replace('|', `${comment}\n\n`));
});

test('returns nothing for a file that cannot have a comment', () => {
  expect(withHeader('a.json', '{}', 'H')).toBeUndefined();
  expect(update('<p><?php echo 1 ?></p>', TEMPLATE, 'a.php')).toBeUndefined();
  expect(needsSummary('a.json', '{}', TEMPLATE)).toBe(false);
});

test('fills placeholders only once, and leaves out a missing summary', () => {
  const values = { path: 'src/$&.ts', year: 2030 };
  expect(fillTemplate('{file} {other}: {summary}', { ...values, summary: 'A\n{year}' })).toBe(
    '$&.ts {other}: A {year}',
  );
  expect(fillTemplate('{path} - {summary}\nAbout: {summary}\n{year}', values)).toBe('src/$&.ts\n2030');
});

test.each([
  HEADER,
  HEADER.replace('Old words.', 'Old words\n// on two lines.'),
  `'use strict';\n${HEADER}`,
  `// Copyright 2001 Other\n\n${HEADER}// A remark.\n`,
  `/*\n${HEADER.replaceAll('//', ' *')} */\n`,
])('accepts a header with any year and summary: %j', (header) => {
  expect(update(header + CODE)).toEqual({ text: header + CODE, state: 'ok' });
  expect(needsSummary('src/a.ts', header + CODE, TEMPLATE)).toBe(false);
});

test.each([
  ['another path', 'src/a.ts', 'lib/old.js'],
  ['a missing line', '// SPDX-License-Identifier: MIT\n', ''],
  ['a missing first line', '// src/a.ts\n', ''],
  ['another licence of the same holder', 'MIT', 'ISC'],
  ['a reworded copyright', 'Copyright 2019-2021 Acme Ltd', '(c) 2019-2021 ACME. All rights reserved.'],
])('updates %s, keeping year and summary', (_, present, outdated) => {
  expect(update(HEADER.replace(present, outdated) + CODE)).toEqual({ text: HEADER + CODE, state: 'mended' });
});

test('updates a header in its existing comment style, and keeps other lines', () => {
  expect(update('/**\n * old.ts\n * @see more\n */\n', '{file}\n(c) {year} Acme').text).toBe(
    '/**\n * a.ts\n * (c) 2030 Acme\n * @see more\n */\n',
  );
  expect(update('// old.go\npackage a\n', '{file}', 'a.go').text).toBe('// a.go\n\npackage a\n');
  const long = '// Licensed under the Apache License;\n// see the License for its terms.\n';
  expect(update(`// (c) 2001 Acme\n${long}`, '(c) {year} Acme\nLicensed under the MIT License.').text).toContain(long);
});

test('asks for a summary only where the header has none', () => {
  const bare = HEADER.replace('// Old words.\n', '') + CODE;
  expect([bare, CODE].map((text) => needsSummary('src/a.ts', text, TEMPLATE))).toEqual([true, true]);
  expect(needsSummary('src/a.ts', CODE, '{path}')).toBe(false);
  expect(update(bare).text).toBe(HEADER.replace('Old', 'New') + CODE);
  for (const summary of [undefined, '@ts-nocheck', 'Copyright 2001 Other', 'Uses [REDACTED:password].']) {
    expect(updateHeader('src/a.ts', bare, TEMPLATE, { year: 2030, summary }).state).toBe('ok');
  }
});

test.each([
  '// Copyright 2019 Other Inc\n// SPDX-License-Identifier: MIT\n',
  '// Copyright 2019 Other Inc\n\n// SPDX-License-Identifier: MIT\n',
  '// Copyright 2019 Acme Ltd and Other Inc\n',
  '// lib/theirs.ts\n// SPDX-License-Identifier: GPL-2.0\n',
  '/* lib/theirs.ts\n * © Other */\n',
  '// example.com\n',
  '/** Runs it. */',
])('leaves %j as it is', (comment) => {
  const { text, state } = update(comment + CODE);
  expect(state).toBe('added');
  expect(text.endsWith(`MIT\n\n${comment}${CODE}`)).toBe(true);
});

test('a second run changes nothing, whatever the summary and the year', () => {
  const templates = fc.constantFrom(
    TEMPLATE,
    '{file} - {summary}',
    '----\nFile: {path}\n  About: {summary}\n----',
    '{summary}',
  );
  const pieces = [
    '*/',
    '-->',
    '?>',
    '\\',
    '\\u',
    '\n',
    ' ',
    'coding: x',
    'word',
    '{year}',
    'Copyright',
    '@flow',
    'TODO',
  ];
  const summaries = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((parts) => parts.join(''));
  const property = fc.property(fc.constantFrom(...PLACES), templates, summaries, ([path, text], template, summary) => {
    const first = updateHeader(path, text.replace('|', ''), template, { year: 2030, summary });
    expect(updateHeader(path, first.text, template, { year: 2031, summary })).toEqual({
      text: first.text,
      state: 'ok',
    });
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  ['ts', 'a\nb\u2028c', '// a b c'],
  ['.PY', 'encoding: gzip', '# encoding - gzip'],
  ['html', 'a --> b', '<!-- a - -> b -->'],
  ['css', 'a */ b', '/* a * / b */'],
  ['php', 'a ?> b', '// a ? > b'],
  ['java', 'a \\u000a b', '// a \\ u000a b'],
  ['c', 'a \\', '// a \\.'],
  ['json', 'a', undefined],
  ['constructor', 'a', undefined],
])('a comment in %s escapes %j safely', (language, text, expected) => {
  expect(commentLine(language, text)).toBe(expected);
});

test('the preamble is found by fence name or extension', () => {
  expect(['bash', 'sh', 'unknown'].map((language) => afterPreamble(language, '#!/bin/sh\nls'))).toEqual([10, 10, 10]);
  expect(afterPreamble('php', '<?php echo 1;')).toBe(6);
  expect(afterPreamble('python', 'a = 1\n# coding: x\n')).toBe(0);
});
