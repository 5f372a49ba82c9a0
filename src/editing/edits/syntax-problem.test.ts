import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonFault } from './json-fault.ts';
import { syntaxProblem } from './syntax-problem.ts';

test.each([
  ['a.ts', 'f();\nconst = = ;\n', 2],
  ['a.go', 'package a\nfunc f() {\n\tg(1 2)\n}\n', 3],
  ['A.java', 'class A {\n  int a = 1\n}\n', 2],
  ['a.py', 'a = 1\ndef f(:\n  pass\n', 2],
  ['a.py', 'def f():\nreturn 1\n', 1],
  ['a.py', 'def f():\n  a = 1\n    b = 2\n', 3],
  ['a.json', '{\n  "a": 1,\n}\n', 3],
  ['a.json', '{\n  "a": nope\n}\n', 2],
  ['a.yaml', 'a: 1\n---\nb: 1\nb: 2\n', 4],
])('finds the error in %s: %j', async (path, text, line) => {
  expect(await syntaxProblem(path, undefined, text)).toMatch(new RegExp(`^${path} would not parse: .* line ${line}$`));
  expect(await syntaxProblem(path, text, `\n${text}`)).toBeUndefined();
});

test('an existing error does not hide a new one', async () => {
  expect(await syntaxProblem('a.ts', 'f(1 2);\n', 'f(1 2);\ng(3 4);\n')).toContain('line 2');
});

test.each([
  ['tsconfig.json', undefined, '{ // Why.\n "a": [1,], }'],
  ['a.json', '// Why.\n{}', '// Why.\n{ "a": 1 }'],
  ['a.yml', undefined, 'a: !Ref b\n---\nc: 1\n'],
  ['a.py', undefined, 'if a: b; c\nclass A:\n    # Why.\n  d = 1; e = 2\n'],
  ['a.txt', undefined, '{{{'],
])('accepts %s', async (path, before, after) => {
  expect(await syntaxProblem(path, before, after)).toBeUndefined();
});

test('accepts exactly the JSON that JSON.parse accepts', () => {
  const isJson = (text) => {
    try {
      return JSON.parse(text) !== undefined;
    } catch {
      return false;
    }
  };
  const slips = fc.constantFrom('', ',', ':', '"', '}', ']', '[', '0', '\\', '\t');
  const property = fc.property(fc.json({ maxDepth: 2 }), fc.nat(), slips, fc.nat(1), (json, place, slip, cut) => {
    const at = place % json.length;
    const text = json.slice(0, at) + slip + json.slice(at + cut);
    expect(jsonFault(text, false) === undefined).toBe(isJson(text));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
